import { NotCovered, SuiteFailure } from '../../errors.ts';
import type { MappedService } from '../../services/from-workflow.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import { runnerContext } from '../../workflows/select/github.ts';
import type { JobContexts, PlannedJob } from '../../workflows/select/planned-job.ts';
import { fillTable, fillText } from '../../workflows/syntax/evaluate.ts';
import { placeSteps } from '../../workflows/syntax/steps.ts';
import { reasonOf } from '../../workflows/unread.ts';
import type { CheckoutRequest } from '../actions/action.ts';
import { pythonOfRunner, type Tool } from '../machine/versions.ts';
import { declaredServices, mapServices, needsEngine, planContainer } from './containers.ts';
import { foreseePythons } from './pythons.ts';
import { flatten, type SurveyedStep, survey } from './survey.ts';
import { chooseWorkspace, readerOf } from './workspace.ts';

/** GitHub's own. */
const DEFAULT_MINUTES = 360;

/** All that is settled about a job before it starts. */
export interface JobPlan {
  job: PlannedJob;
  contexts: JobContexts;
  /** Of the workflow, the job and its container. */
  env: Record<string, string>;
  defaults: RunDefaults;
  minutes: number;
  steps: SurveyedStep[];
  checkout: CheckoutRequest | undefined;
  /** The one on the PATH before any step. */
  python: string;
  tools: Tool[];
  /** More Pythons, which the job may never ask for. */
  likelyPythons: string[];
  services: Record<string, MappedService>;
  hasContainer: boolean;
  needsEngine: boolean;
}

export interface RunDefaults {
  shell?: string | undefined;
  'working-directory'?: string | undefined;
}

/** Needs no engine. It throws `NotCovered`, or `SuiteFailure` if CI could not start the job either. */
export function planJob(job: PlannedJob, snapshot: Snapshot, platform: string): Promise<JobPlan> {
  return readJob(job, snapshot, platform).catch((error) => {
    throw new SuiteFailure('workflow', `${job.file}:${job.line}: ${reasonOf(error)}`);
  });
}

async function readJob(planned: PlannedJob, snapshot: Snapshot, platform: string): Promise<JobPlan> {
  const { workflow, job } = planned;
  const steps = placeSteps(workflow, workflow.file, ['jobs', planned.id, 'steps'], job.steps);
  const scopeOf = (contexts: JobContexts) => {
    const base = { ...contexts, runner: runnerContext(platform), job: { status: 'success' }, steps: {}, env: {} };
    const env = { ...fillTable(workflow.env, { contexts: base }), ...fillTable(job.env, { contexts: base }) };
    return { contexts: { ...base, env } };
  };
  const workspace = chooseWorkspace(steps, scopeOf(planned.contexts));
  const contexts = { ...planned.contexts, github: { ...planned.contexts.github, workspace: workspace.folder } };
  const scope = scopeOf(contexts);
  const { env } = scope.contexts;
  const read = readerOf(snapshot, workspace);
  const exporting = steps.map(({ run = '' }) => (run.includes('GITHUB_ENV') ? run : '')).join('\n');
  const fixedVariables = new Set(Object.keys(env).filter((name) => !exporting.includes(name)));
  const progress = { isUntouched: true, steps: 0 };
  const surveyed = await survey(steps, { ...scope, read, fixedVariables, isCertain: true, depth: 0, progress });

  const all = flatten(surveyed);
  const container = planContainer(job, scope);
  const python = container?.tool.kind === 'python' ? container.tool.version : pythonOfRunner(planned.runsOn);
  const tools = toolsOf(all, container?.tool);
  const pythons = [python, ...tools.filter(({ kind }) => kind === 'python').map(({ version }) => version)];
  const declared = declaredServices(job, scope);
  const defaults = { ...(container && { shell: 'sh' }), ...workflow.defaults?.run, ...job.defaults?.run };
  return {
    job: planned,
    contexts,
    env: { ...container?.env, ...env },
    defaults: fillTable(defaults as Record<string, string>, scope),
    minutes: Number(fillText(job['timeout-minutes'] ?? '', scope)) || DEFAULT_MINUTES,
    steps: surveyed,
    checkout: all.find(({ plan }) => plan?.checkout)?.plan?.checkout,
    python,
    tools,
    likelyPythons: await foreseePythons(all, env, read, pythons),
    services: mapServices(Object.assign(declared, ...all.map(({ plan }) => plan?.services))),
    hasContainer: container !== undefined,
    needsEngine: needsEngine(all, job),
  };
}

function toolsOf(steps: SurveyedStep[], ofContainer: Tool | undefined): Tool[] {
  const tools = [ofContainer ?? [], ...steps.map(({ plan }) => plan?.tools ?? [])].flat();
  // The runner has it. It is left out of the machine because few jobs use it.
  if (steps.some(({ script = '' }) => /\byarn\b/.test(script))) tools.push({ kind: 'manager', version: 'yarn@1' });
  for (const [kind, name] of [
    ['node', 'Node'],
    ['go', 'Go'],
  ]) {
    const versions = new Set(tools.filter((tool) => tool.kind === kind).map(({ version }) => version));
    if (versions.size > 1) throw new NotCovered(`it uses more than one version of ${name}`);
  }
  return tools;
}

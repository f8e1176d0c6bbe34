import type { Writable } from 'node:stream';
import type { Environment } from '../environment/environment.ts';
import { hintFor, isNetworkFailure } from '../host/hints.ts';
import { replaceEach } from '../host/secrets.ts';
import { secondsSince } from '../host/units.ts';
import type { Problem } from '../policy/types.ts';
import { redactResult, type StepResult, type SuiteResult } from '../report/receipt.ts';
import { formatStep } from '../report/steps.ts';
import { recordingFiles } from '../runners/runners.ts';
import { readSessions } from '../runners/sessions.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { fillTable } from '../workflows/syntax/evaluate.ts';
import { type Effect, StepFailure } from './actions/action.ts';
import type { CachedSteps } from './cache/cached-steps.ts';
import type { JobPlan } from './plan/plan.ts';
import { evaluateIn } from './steps/scope.ts';
import { ScriptFailure } from './steps/script.ts';
import { eventFiles, jobFrame, jobVariables, mirrorLocks, restamp } from './steps/start.ts';
import type { Frame, JobRun } from './steps/state.ts';
import { type Failure, runStep, unlessRed } from './steps/step.ts';
import { replacementsOf } from './steps/workflow-commands.ts';

/** A job whose image is ready. */
export interface ReadyJob {
  session: ConnectedSession;
  plan: JobPlan;
  /** One for each step. */
  effects: Effect[];
  cached: CachedSteps;
  /** The image's PATH. */
  path: string;
}

const STATUSES = { success: 'passed', failure: 'failed', skipped: 'skipped' } as const;
const NO_ENGINE = /docker\.sock|Docker daemon|while fetching server API version/;

/** Runs the steps that were not cached, and returns the job's outputs. As in CI, only exit statuses decide. */
export async function executeJob(
  job: ReadyJob,
  environment: Environment,
  output: Writable,
  result: SuiteResult,
): Promise<Record<string, string>> {
  const { session, plan, cached, path } = job;
  result.steps = plan.steps.map(({ name, step: { file, line } }, index) => {
    return { name, status: cached.statuses[index] ?? 'not-run', seconds: 0, file, line };
  });
  const records = new Map<string, Buffer>();
  const run: JobRun = {
    session,
    plan,
    state: structuredClone(cached.state),
    container: environment.container,
    signal: environment.command.signal,
    supervisor: await environment.supervisor(),
    output,
    path,
    variables: jobVariables(session, plan),
    serviceIds: await environment.serviceIds(),
    files: { ...eventFiles(plan), ...recordingFiles() },
    onRecords: (found) => {
      for (const [name, record] of found) records.set(name, record);
    },
  };
  const frame = jobFrame(run);
  try {
    await mirrorLocks(run, { hide: true });
    await restamp(run, cached.localPackages);
    await runRest(job, run, frame, result);
    const outputs = await outputsOf(run, frame, result);
    Object.assign(result, frame.hasFailed ? { verdict: 'failed', exitCode: 1 } : { verdict: 'passed', exitCode: 0 });
    return outputs;
  } finally {
    result.cases = readSessions(records).cases;
    const hide = (text: string) => replaceEach(text, replacementsOf(run.state.masks));
    if (run.state.masks.length > 0) redactResult(result, hide);
    if (run.state.summary && !run.signal.aborted) environment.openLog('summary.md').end(run.state.summary);
  }
}

async function runRest({ effects, cached }: ReadyJob, run: JobRun, frame: Frame, result: SuiteResult): Promise<void> {
  const { session, plan, output } = run;
  for (const [index, { step }] of plan.steps.entries()) {
    const shown = result.steps[index] as StepResult;
    if (index >= cached.statuses.length) {
      run.downloads = effects[index] === 'checks' ? undefined : (await session.network()).env;
      const start = performance.now();
      const wasRed = frame.hasFailed;
      const ending = await runStep(run, frame, step, (name) => {
        shown.name = name;
        session.emit({ type: 'step-start', label: plan.job.label, name });
      }).catch(unlessRed(frame));
      const { conclusion = 'skipped', failure } = ending ?? {};
      shown.status = wasRed && conclusion === 'skipped' ? 'not-run' : STATUSES[conclusion];
      if (conclusion !== 'skipped') {
        shown.seconds = secondsSince(start);
        shown.exitCode = failure ? exitCodeOf(failure) : 0;
      }
      if (failure && !(failure.error instanceof ScriptFailure)) output.write(`${failure.error.message}\n`);
      if (failure && conclusion === 'failure') result.problems.push(problemOf(failure, plan, effects[index]));
    }
    output.write(`${formatStep(shown)}\n`);
    if (Date.now() >= frame.deadline) {
      frame.hasFailed = true;
      const { file, line } = plan.job;
      result.problems.push({ code: 'timeout', message: `the job ran past its ${plan.minutes} minutes`, file, line });
      return;
    }
  }
}

/** As on GitHub, one that holds a mask is left out. */
async function outputsOf(run: JobRun, frame: Frame, result: SuiteResult): Promise<Record<string, string>> {
  const { job, file, line } = run.plan.job;
  try {
    const outputs = Object.entries(await evaluateIn(run, frame, {}, (scope) => fillTable(job.outputs, scope)));
    return Object.fromEntries(outputs.filter(([, value]) => !run.state.masks.some((mask) => value.includes(mask))));
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    frame.hasFailed = true;
    result.problems.push({ code: 'workflow', message: `the job's outputs: ${error.message}`, file, line });
    return {};
  }
}

function exitCodeOf({ error }: Failure): number {
  return error instanceof ScriptFailure ? error.exitCode : 1;
}

function problemOf({ name, error, file, line }: Failure, plan: JobPlan, effect: Effect | undefined): Problem {
  const message = `"${name}" failed: ${error.message}`;
  return { code: 'step', message, file, line, fix: fixFor(error.message, plan, effect) };
}

function fixFor(output: string, { needsEngine }: JobPlan, effect: Effect | undefined): string | undefined {
  if (!needsEngine && NO_ENGINE.test(output)) {
    return 'It seems to start containers. If you trust this checkout, run again with --allow-docker.';
  }
  // A test that is refused a connection has usually not tried to download anything.
  const wasDownloading = effect !== 'checks' || /could not resolve host|dns error|name resolution/i.test(output);
  return wasDownloading && isNetworkFailure(output) ? hintFor(output) : undefined;
}

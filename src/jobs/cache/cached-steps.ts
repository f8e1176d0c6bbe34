import type { Image } from '../../engine/images.ts';
import { USER } from '../../host/container-paths.ts';
import { Tail } from '../../host/tail.ts';
import type { Builder } from '../../images/builder.ts';
import type { Trace, TraceOptions } from '../../images/traced/recipe.ts';
import { makeTracedImage } from '../../images/traced/traced.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { SUPERVISOR_COMMAND, startSupervisor } from '../../steps/supervisor.ts';
import { precompiledImage } from '../../toolchains/precompiled.ts';
import { pythonPrecompiler } from '../../toolchains/python/bytecode.ts';
import { pythonInventory } from '../../toolchains/python/inventory.ts';
import { type Effect, linesOf } from '../actions/action.ts';
import { JOB_SCRIPTS } from '../machine/paths.ts';
import type { JobPlan } from '../plan/plan.ts';
import { flatten, type SurveyedStep } from '../plan/survey.ts';
import { eventFiles, jobFrame, jobVariables, mirrorLocks } from '../steps/start.ts';
import { initialState, type JobRun, type JobState } from '../steps/state.ts';
import { runStep } from '../steps/step.ts';
import { keyOf } from './key.ts';
import { findUvSync, type UvSync } from './uv-sync.ts';

const LABEL = 'job-steps';
const MAX_LABEL_LENGTH = 30_000;

/** What a job's first steps left in an image, besides files. */
export interface CachedSteps {
  state: JobState;
  /** One for each step. */
  statuses: ('cached' | 'skipped')[];
  /** The .dist-info folders of the local packages that uv installed. */
  localPackages: string[];
}

interface Job {
  session: ConnectedSession;
  plan: JobPlan;
  effects: Effect[];
}

/** The steps then run with the rest of the job, where a failure is reported as in CI. */
class NotCacheable extends Error {}

export function cachedIn({ labels }: Image): CachedSteps {
  return labels[LABEL] ? JSON.parse(labels[LABEL]) : { state: initialState(), statuses: [], localPackages: [] };
}

/** How many steps at the start only set up and install. Those after the last install are not worth an image. */
export function countCacheable(effects: Effect[]): number {
  const end = effects.includes('checks') ? effects.indexOf('checks') : effects.length;
  return effects.slice(0, end).findLastIndex((effect) => effect !== 'sets-up') + 1;
}

/** The machine after the job's leading steps, or after as many as can be cached. */
export async function cacheSteps(
  session: ConnectedSession,
  machine: Image,
  plan: JobPlan,
  effects: Effect[],
): Promise<Image> {
  const steps = plan.steps.slice(0, countCacheable(effects));
  if (steps.length === 0) return machine;
  const job = { session, plan, effects };
  const sync = findUvSync(steps, effects);
  if (!sync) return imageAfter(job, machine, steps);
  // Apart from the project's own package, so that a new module builds only that again.
  const dependencies = await imageAfter(job, machine, steps.slice(0, sync.index + 1), sync);
  return dependencies === machine ? machine : imageAfter(job, dependencies, steps);
}

/** With `sync`, the last step installs only its dependencies, and is still to be run. */
async function imageAfter({ session, plan, effects }: Job, from: Image, steps: SurveyedStep[], sync?: UvSync) {
  const { inputs, variables } = keyOf(plan, steps, jobVariables(session, plan), session.platform);
  const asksForRoot = flatten(steps).some(({ script = '' }) => /\b(sudo|apt|apt-get)\b/.test(script));
  const isPinned = !effects.slice(cachedIn(from).statuses.length, steps.length).includes('resolves');
  const results = new WeakMap<Builder, Omit<CachedSteps, 'localPackages'>>();

  const runSteps = async (builder: Builder, traced: Trace) => {
    const { container, env } = builder;
    const { signal } = session;
    const { state, statuses } = cachedIn(from);
    const supervise = (options: TraceOptions) =>
      startSupervisor(container, { env, user: USER, signal }, traced(SUPERVISOR_COMMAND, { ...options, asksForRoot }));
    const run: JobRun = {
      session,
      plan,
      state,
      container,
      signal,
      supervisor: await supervise({}),
      output: new Tail(builder.log),
      path: from.env.PATH as string,
      variables,
      downloads: (await session.network()).env,
      serviceIds: {},
      files: variables.GITHUB_EVENT_PATH ? eventFiles(plan) : {},
    };
    await mirrorLocks(run, { hide: false });
    const frame = jobFrame(run);
    let obstacle: string | undefined;
    for (const { step, isSkipped } of steps.slice(statuses.length, sync?.index)) {
      const { conclusion, failure } = await runStep(run, frame, step);
      // Its output tells a later refresh whether it was only the network that failed.
      obstacle = failure?.error.message;
      if (isSkipped && conclusion !== 'skipped') obstacle = 'a step ran that seemed to be skipped';
      if (obstacle) break;
      statuses.push(conclusion === 'skipped' ? 'skipped' : 'cached');
    }
    // If this fails, as with an old uv, the step itself does all the work.
    if (sync && !obstacle && !(await runStep(run, frame, sync.dryRun)).failure) {
      await run.supervisor.stop();
      run.supervisor = await supervise({ choosesCalls: true });
      obstacle = (await runStep(run, frame, sync.dependencies)).failure?.error.message;
    }
    await run.supervisor.stop();
    const text = JSON.stringify(state);
    if (text.length > MAX_LABEL_LENGTH || session.redact(text) !== text) obstacle ??= 'their variables cannot be kept';
    if (obstacle) throw new NotCacheable(obstacle);
    results.set(builder, { state, statuses });
  };

  return makeTracedImage(session, {
    kind: 'job',
    title: `install ${sync ? 'uv.lock ' : ''}for ${plan.job.label}`,
    from,
    scripts: [],
    inputs: [inputs, Boolean(sync), session.project.config.check.env, session.options.env, session.settings.pypi],
    snapshot: await session.snapshot,
    folder: '',
    keepsCheckout: true,
    run: runSteps,
    chooseStart: async () => (from.labels[LABEL] ? precompiledImage(session, from, JOB_PRECOMPILER) : undefined),
    inventory: async (builder) => pythonInventory(builder, await listVenvs(builder), isPinned),
    async finish(builder) {
      const cached = { ...results.get(builder), localPackages: await listVenvs(builder, 'local') };
      return { [LABEL]: JSON.stringify(cached) };
    },
  }).catch((error) => (error instanceof NotCacheable ? from : Promise.reject(error)));
}

export const JOB_PRECOMPILER = pythonPrecompiler(listVenvs);

async function listVenvs(builder: Builder, command: 'list' | 'local' = 'list'): Promise<string[]> {
  return linesOf(await builder.capture(['sh', `${JOB_SCRIPTS}/venvs.sh`, command], { user: USER }));
}

import { ContractError, NotCovered, SuiteFailure } from '../errors.ts';
import type { SuitePlan } from '../project/plan.ts';
import { configSchema, type SuiteConfig } from '../project/schema.ts';
import type { Runnable } from '../run/runnable.ts';
import type { Session } from '../session/session.ts';
import { type Change, changeOf } from '../workflows/select/change.ts';
import type { PlannedJob } from '../workflows/select/planned-job.ts';
import { UPLOADS } from './machine/paths.ts';
import { type JobPlan, planJob } from './plan/plan.ts';

export interface JobOptions {
  change: Change;
  /** The command that runs it again. */
  reproduce: string;
  /** Whether it tests the merge with the base. */
  merge: boolean;
}

export interface JobRunnable extends Runnable {
  /** Those of its last run. */
  outputs(): Record<string, string>;
}

/** Why the job cannot run here as it does in CI, as far as that shows without running it. It needs no engine. */
export async function whyNotCovered(session: Session, job: PlannedJob): Promise<string | undefined> {
  const plan = await tryToPlan(session, job, await changeOf(session));
  return plan instanceof NotCovered ? plan.message : undefined;
}

/** One combination of a workflow's job. Making it needs no engine. */
export async function jobRunnable(opened: Session, job: PlannedJob, options: JobOptions): Promise<JobRunnable> {
  const { change, reproduce, merge } = options;
  const plan = await tryToPlan(opened, job, change);
  const suitePlan = suitePlanOf(opened, job, plan instanceof ContractError ? undefined : plan);
  let outputs: Record<string, string> = {};
  return {
    plan: suitePlan,
    reproduce,
    outputs: () => outputs,
    async prepare(session) {
      if (plan instanceof ContractError) throw plan;
      const { prepareJob } = await import('./prepare.ts');
      const onOutputs = (found: Record<string, string>) => {
        outputs = found;
      };
      return prepareJob(session, { plan, suitePlan, base: change.base, merge, onOutputs });
    },
  };
}

/** A job that cannot start gets its verdict when it is run. */
function tryToPlan({ options }: Session, job: PlannedJob, { snapshot }: Change): Promise<JobPlan | ContractError> {
  return planJob(job, snapshot, options.platform ?? `linux/${process.arch}`).catch((error) => {
    if (error instanceof NotCovered || error instanceof SuiteFailure) return error;
    throw error;
  });
}

function suitePlanOf({ options }: Session, { name, label }: PlannedJob, plan: JobPlan | undefined): SuitePlan {
  const services = Object.entries(plan?.services ?? {}).map(([key, { config }]) => [key, config]);
  // Every runner has an engine, and tests may use it although no step says so.
  const docker = Boolean(plan?.needsEngine || options.allowDocker);
  const { suites } = configSchema.parse({ suites: { job: { docker, artifacts: [UPLOADS] } } }, { jitless: true });
  return {
    name,
    label,
    suite: suites.job as SuiteConfig,
    python: undefined,
    node: undefined,
    services: Object.fromEntries(services),
    builds: {},
    sources: {},
    buildSources: {},
    downloadCache: true,
  };
}

import path from 'node:path';
import { provision } from '../environment/provision.ts';
import { hasCode, messageOf, NotCovered } from '../errors.ts';
import { withOptionalLock } from '../images/locked.ts';
import type { SuitePlan } from '../project/plan.ts';
import { differencesOf } from '../run/provenance.ts';
import type { Prepared } from '../run/runnable.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type Base, checkoutAsCi } from '../snapshots/base.ts';
import type { ProjectSnapshot } from '../snapshots/types.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import type { Effect } from './actions/action.ts';
import { cachedIn, cacheSteps, JOB_PRECOMPILER } from './cache/cached-steps.ts';
import { executeJob } from './execute.ts';
import { machineImage, mainPython } from './machine/machine.ts';
import { effectOf } from './plan/effects.ts';
import type { JobPlan } from './plan/plan.ts';
import { jobVariables } from './steps/start.ts';
import { variablesOf } from './steps/variables.ts';

export interface JobRequest {
  plan: JobPlan;
  suitePlan: SuitePlan;
  base: Base | undefined;
  merge: boolean;
  onOutputs(outputs: Record<string, string>): void;
}

/** Chooses the tree that the job checks out, and finds or makes its images. */
export async function prepareJob(opened: ConnectedSession, request: JobRequest): Promise<Prepared> {
  const { plan, suitePlan } = request;
  const base = request.merge && !plan.checkout?.isHead ? request.base : undefined;
  const snapshot = checkOut(await opened.snapshot, plan, base);
  const session = withOptionalLock({ ...opened, snapshot });
  const effects = await effectsOf(plan, await snapshot);
  const machine: Toolchain = {
    versions: ['node'],
    add: (_session, from) => machineImage(session, from, plan),
    install: (_session, from) => cacheSteps(session, from, plan, effects),
    precompile: JOB_PRECOMPILER,
  };
  const provisioned = await provision(session, suitePlan, [machine]).catch((error) => {
    throw hasCode(error, 'service-unavailable') ? new NotCovered(messageOf(error)) : error;
  });
  const { image } = provisioned;
  const job = { session, plan, effects, cached: cachedIn(image), path: image.env.PATH as string };
  return {
    session,
    plan: suitePlan,
    provisioned,
    env: variablesOf({ ...job, state: job.cached.state, variables: jobVariables(session, plan) }),
    known: {
      python: mainPython(plan),
      mergedWith: base && { ref: base.ref, commit: base.commit, committedAt: base.committedAt },
      differences: await differencesOf(session, suitePlan, { ...session.options, python: undefined, suites: [] }),
    },
    execute: async (environment, output, result) =>
      request.onOutputs(await executeJob(job, environment, output, result)),
  };
}

async function checkOut(own: ProjectSnapshot, { checkout }: JobPlan, base: Base | undefined): Promise<ProjectSnapshot> {
  const { depth = 1, tags = false, submodules = true, lfs = true } = checkout ?? {};
  const options = { base, history: depth === 0, tags, depth: Math.max(1, depth), submodules, lfs };
  return (await checkoutAsCi(own, options)).snapshot;
}

async function effectsOf(plan: JobPlan, snapshot: ProjectSnapshot): Promise<Effect[]> {
  const entries = await snapshot.entries();
  const hasLock = (name: string) =>
    entries.has(name) || [...entries.keys()].some((file) => path.posix.basename(file) === name);
  return plan.steps.map((step) => effectOf(step, { shell: plan.defaults.shell, hasLock }));
}

import { isDeepStrictEqual } from 'node:util';
import { NotCovered } from '../../errors.ts';
import type { ActionPlan } from '../actions/action.ts';
import { findAction, inputsOf } from '../actions/table.ts';
import type { JobPlan } from '../plan/plan.ts';
import { flatten } from '../plan/survey.ts';
import { readWorkspace } from './scope.ts';
import { runScript } from './script.ts';
import { addPaths, type JobRun } from './state.ts';
import type { StartedStep } from './step.ts';

/** Runs our equivalent of an action. */
export async function runAction(run: JobRun, started: StartedStep, uses: string): Promise<void> {
  const { state, plan, session, container, signal } = run;
  const use = findAction(uses, started.step.with);
  const planned = await use.action.plan(await started.evaluate((scope) => inputsOf(use, scope)), {
    ...use.version,
    github: plan.contexts.github,
    isUntouched: state.isUntouched,
    read: (file) => readWorkspace(run, file),
  });
  if (!wasForeseen(planned, plan)) {
    throw new NotCovered(`${use.name} asks for something other than was prepared before the job started`);
  }
  if (planned.script) await runScript(run, { ...started, text: planned.script, shell: 'bash', folder: '.' });
  const found = await planned.onHost?.({ session, job: plan.job, container, signal });
  Object.assign(state.env, planned.env);
  addPaths(state, planned.path ?? []);
  Object.assign(started.outputs, planned.outputs, found);
}

/** Only a Python can still be added once the container runs. */
function wasForeseen({ tools = [], services, checkout }: ActionPlan, plan: JobPlan): boolean {
  const isAmong = (value: unknown, others: unknown[]) => others.some((other) => isDeepStrictEqual(value, other));
  const startedServices = flatten(plan.steps).map((step) => step.plan?.services);
  return (
    tools.every((tool) => tool.kind === 'python' || isAmong(tool, plan.tools)) &&
    (!services || isAmong(services, startedServices)) &&
    (!checkout || isAmong(checkout, [plan.checkout]))
  );
}

import { isDeepStrictEqual } from 'node:util';
import { createSuiteFolder } from '../artifacts/run-folder.ts';
import { isFailing } from '../report/check-cases.ts';
import type { OnBase, StepResult, SuiteResult } from '../report/receipt.ts';
import { explain } from '../session/explain.ts';
import type { RunEvent } from '../session/options.ts';
import { inSession, type Session } from '../session/session.ts';
import type { Base } from '../snapshots/base.ts';
import { choose } from './choose/choose.ts';
import type { Decision } from './choose/walk.ts';
import type { JobOptions } from './job-options.ts';
import { runJobs } from './run-jobs.ts';

/** No label starts with "@". */
const BASE_FOLDER = '@base';

/** Runs the red jobs on the base, and notes on each failed step and case what it did there. */
export async function compareWithBase(
  session: Session,
  base: Base,
  decisions: Decision[],
  runFolder: string,
  options: JobOptions,
): Promise<void> {
  const red = decisions.flatMap(({ route, result }) => (result?.verdict === 'failed' ? { route, result } : []));
  if (red.length === 0 || session.signal.aborted) return;
  const runOnBase = (log: (line: string) => void) => {
    const onEvent = (event: RunEvent) => {
      if (event.type === 'step-start') log(`${event.label}: ${event.name}`);
      if (event.type === 'phase-start') log(event.title);
    };
    const quiet = { onEvent, onJob: undefined, onFailure: undefined, output: undefined };
    const ofBase = { ...options, ...quiet, project: session.project.directory, ref: base.commit, merge: false };
    return inSession({ ...ofBase, forJobs: true }, async (opened) => {
      // With the same settings, only the change differs.
      opened.project = session.project;
      const choice = await choose(opened, { routes: red.map(({ route }) => route) });
      return runJobs(choice, () => createSuiteFolder(runFolder, BASE_FOLDER), ofBase);
    });
  };
  try {
    const onBase = await session.phase(`Running the red jobs on ${base.ref}`, runOnBase);
    for (const { route, result } of red) {
      const ids = ({ workflow, stops }: Decision['route']) => [workflow, ...stops.map(({ id }) => id)];
      const same = onBase.find((other) => isDeepStrictEqual(other.route, route));
      // One that was decided before its matrix was known has no combination.
      const whole = onBase.find(
        (other) => !other.route.stops.at(-1)?.matrix && ids(other.route).every((id, at) => id === ids(route)[at]),
      );
      annotate(result, same ?? whole);
    }
  } catch (error) {
    for (const { result } of red) result.notCompared = explain(error, session).message;
  }
}

function annotate(result: SuiteResult, onBase: Decision | undefined): void {
  const other = onBase?.result;
  if (onBase && other?.verdict !== 'passed' && other?.verdict !== 'failed') {
    result.notCompared = `on the base, ${other?.problems[0]?.message ?? onBase.reason}`;
    return;
  }
  for (const step of result.steps.filter(({ status }) => status === 'failed')) {
    const twin = other?.steps.filter(({ name }) => name === step.name)[namesakesBefore(result.steps, step)];
    if (other && (twin?.status === 'not-run' || (other.verdict === 'failed' && other.steps.length === 0))) {
      result.notCompared = 'on the base, the job failed before it came to this step';
    }
    step.base = onBaseOf(twin?.status === 'failed', twin?.status === 'passed' || twin?.status === 'cached');
  }
  const failed = new Set(other?.cases.filter(isFailing).map(({ id }) => id));
  const passed = new Set(other?.cases.filter(({ outcome }) => outcome === 'passed').map(({ id }) => id));
  for (const each of result.cases.filter(isFailing)) each.base = onBaseOf(failed.has(each.id), passed.has(each.id));
}

function onBaseOf(hasFailed: boolean, hasPassed: boolean): OnBase {
  return hasFailed ? 'failed' : hasPassed ? 'passed' : 'absent';
}

function namesakesBefore(steps: StepResult[], step: StepResult): number {
  return steps.filter(({ name }) => name === step.name).indexOf(step);
}

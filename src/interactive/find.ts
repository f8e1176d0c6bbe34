import { hasCode, UsageError } from '../errors.ts';
import { planSuites, type SuitePlan } from '../project/plan.ts';
import type { Runnable } from '../run/runnable.ts';
import { type SuiteOptions, suiteRunnable } from '../run/suite.ts';
import { DEFAULT_RUNNER } from '../runners/runners.ts';
import type { Session } from '../session/session.ts';

/** The one suite or job that the options name, on the working tree as it is: what is being edited is never merged. */
export async function findRunnable(session: Session, options: SuiteOptions): Promise<Runnable> {
  const name = options.suites[0] as string;
  const { suites } = session.project.config;
  if (name !== 'all' && !Object.hasOwn(suites, name)) {
    const { findJob } = await import('../check/find.ts');
    const job = await findJob(session, name, options).catch((error) => {
      // Then it is more likely a slip in a suite's name.
      if (!hasCode(error, 'no-job') || name.includes('#') || Object.keys(suites).length === 0) throw error;
    });
    if (job) return job;
  }
  const mode = {
    collectOnly: options.collectOnly ?? false,
    filtered: DEFAULT_RUNNER.findFilter(options.pytestArgs ?? []) !== undefined,
  };
  return suiteRunnable(session, planOne(session, name), { ...options, merge: false }, mode);
}

/** On the first of the suite's Python versions, unless one was asked for. */
export function planOne({ project, options }: Pick<Session, 'project' | 'options'>, name: string): SuitePlan {
  if (name === 'all') throw new UsageError('usage', 'this command takes one suite, not "all"');
  return planSuites(project.config, [name], options.python)[0] as SuitePlan;
}

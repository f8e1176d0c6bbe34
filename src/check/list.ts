import type { CheckedBase, JobList, ListedJob } from '../report/check-receipt.ts';
import { inSession } from '../session/session.ts';
import type { Change } from '../workflows/select/change.ts';
import { invalidWorkflow } from '../workflows/select/workflows.ts';
import { type Choice, choose, type Pass } from './choose/choose.ts';
import type { Decision } from './choose/walk.ts';
import type { CheckOptions } from './options.ts';
import { obstacleOf } from './readiness.ts';

/** What would run, what would not, and why. It needs no engine. */
export function listJobs(options: CheckOptions = {}): Promise<JobList> {
  return inSession({ ...options, forJobs: true, confirm: undefined }, async (session) => {
    const choice = await choose(session, options);
    const { name, directory } = session.project;
    const decisions = await preview(choice, (job) => obstacleOf(choice, job, options));
    return { project: { name, directory }, base: baseOf(choice.change), jobs: decisions.map(listed) };
  });
}

/** A pass that runs nothing. It throws for a job that GitHub could not start. */
export async function preview({ session, walk }: Choice, whyNot: Pass['obstacleOf']): Promise<Decision[]> {
  const decisions = await walk({
    obstacleOf: whyNot,
    perform: async () => undefined,
    platform: async () => session.options.platform ?? `linux/${process.arch}`,
  });
  const invalid = decisions.find(({ status }) => status === 'invalid');
  if (invalid) throw invalidWorkflow(invalid.file, [{ line: invalid.line, message: `${invalid.reason}` }]);
  return decisions;
}

export function listed({ name, label, file, line, matrix, status, reason }: Decision): ListedJob {
  const selected = status === 'runs' || status === 'not-covered' || status === 'invalid';
  return { name, label, file, line, matrix, selected, status, reason };
}

export function baseOf({ base, merged }: Change): CheckedBase | undefined {
  return (
    base && { ref: base.ref, commit: base.commit, committedAt: base.committedAt, fetchedAt: base.fetchedAt, merged }
  );
}

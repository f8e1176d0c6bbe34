import { whyNotCovered } from '../jobs/job.ts';
import type { CheckedBase, JobList, ListedJob } from '../report/check-receipt.ts';
import { inSession } from '../session/session.ts';
import type { Change } from '../workflows/select/change.ts';
import { invalidWorkflow } from '../workflows/select/workflows.ts';
import { type Choice, choose, type Pass } from './choose/choose.ts';
import type { Decision } from './choose/walk.ts';
import type { CheckOptions } from './options.ts';

/** What would run, what would not, and why. It needs no engine. */
export function listJobs(options: CheckOptions = {}): Promise<JobList> {
  return inSession({ ...options, forJobs: true }, async (session) => {
    const choice = await choose(session, options);
    const { name, directory } = session.project;
    return { project: { name, directory }, base: baseOf(choice.change), jobs: (await preview(choice)).map(listed) };
  });
}

/** A pass that runs nothing. It throws for a job that GitHub could not start. */
export async function preview({ session, walk }: Choice, obstacleOf?: Pass['obstacleOf']): Promise<Decision[]> {
  const decisions = await walk({
    obstacleOf: obstacleOf ?? ((job) => whyNotCovered(session, job)),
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

import { checkJobs } from '../../check/check.ts';
import type { JobOptions } from '../../check/job-options.ts';
import { listJobs } from '../../check/list.ts';
import { formatJobList } from '../../report/check-jobs.ts';
import { formatCheck } from '../../report/check-summary.ts';
import { createJobTable } from '../check/table.ts';
import { debuggingOptions } from '../debugging.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';
import { offerRegistry } from '../setup/mirror.ts';
import { showVerdict } from '../verdict.ts';
import { noteWholeRun } from '../warmed.ts';

export interface CheckFlags {
  all?: boolean;
  list?: boolean;
  compare?: boolean;
}

export async function check(invocation: Invocation, names: string[], flags: CheckFlags): Promise<number> {
  const { all, list, compare } = flags;
  refuseFlags(invocation, 'check', ['collectOnly']);
  const { options, progress } = present(invocation);
  if (list) {
    const listed = await listJobs({ ...options, names, all });
    print(invocation, listed, formatJobList(listed));
    noteWholeRun();
    return 0;
  }
  const asked: JobOptions = { ...options, ...debuggingOptions(invocation, progress), names, all, compare };
  const receipt = await (invocation.flags.verbose ? checkJobs(asked) : checkWithTable(invocation, asked)).finally(
    progress.settle,
  );
  showVerdict(invocation, receipt, formatCheck);
  print(invocation, receipt, '');
  if (await offerRegistry(invocation, receipt)) return check(invocation, names, flags);
  if (receipt.verdict === 'passed' && receipt.suites.length > 0) noteWholeRun();
  return receipt.exitCode;
}

function checkWithTable({ out }: Invocation, options: JobOptions) {
  const { onJob, onEvent, hold, stop } = createJobTable(out);
  const withoutTable = <Args extends unknown[], Result>(work?: (...args: Args) => Promise<Result>) =>
    work &&
    ((...args: Args) => {
      const release = hold();
      return work(...args).finally(release);
    });
  const [confirm, onFailure] = [withoutTable(options.confirm), withoutTable(options.onFailure)];
  return checkJobs({ ...options, onJob, onEvent, confirm, onFailure }).finally(stop);
}

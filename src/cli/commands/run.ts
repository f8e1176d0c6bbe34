import { runSuitesOrJobs } from '../../check/suites.ts';
import { debuggingOptions } from '../debugging.ts';
import { type Invocation, present, print } from '../invocation.ts';
import { offerRegistry } from '../setup/mirror.ts';
import { showVerdict } from '../verdict.ts';
import { noteWholeRun } from '../warmed.ts';

export async function run(invocation: Invocation, suites: string[]): Promise<number> {
  const { options, progress } = present(invocation);
  const receipt = await runSuitesOrJobs({ ...options, ...debuggingOptions(invocation, progress), suites }).finally(
    progress.settle,
  );
  showVerdict(invocation, receipt);
  print(invocation, receipt, '');
  if (await offerRegistry(invocation, receipt)) return run(invocation, suites);
  if (receipt.verdict === 'passed') noteWholeRun();
  return receipt.exitCode;
}

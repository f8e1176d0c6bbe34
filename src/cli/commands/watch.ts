import { ContractError, messageOf } from '../../errors.ts';
import { watchSuite } from '../../interactive/watch.ts';
import { formatProblem } from '../../report/summary.ts';
import { type Invocation, present, refuseFlags } from '../invocation.ts';
import { showVerdict } from '../verdict.ts';

export function watch(invocation: Invocation, suite: string): Promise<number> {
  refuseFlags(invocation, 'watch', ['json', 'ref', 'artifacts', 'shellOnFailure']);
  const { options, progress } = present(invocation);
  const thenWait = (show: () => void) =>
    progress.settle().then(() => {
      show();
      invocation.out.write('Watching for changes. Ctrl-C ends it.\n');
    });
  const problemOf = (error: unknown) => (error instanceof ContractError ? error : { message: messageOf(error) });
  return watchSuite({
    ...options,
    suite,
    onReceipt: (receipt) => thenWait(() => showVerdict(invocation, receipt)),
    onError: (error) => thenWait(() => invocation.out.write(`${formatProblem(problemOf(error))}\n`)),
  }).finally(progress.settle);
}

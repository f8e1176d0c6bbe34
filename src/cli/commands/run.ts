import { UsageError } from '../../errors.ts';
import { formatProblem } from '../../report/summary.ts';
import type { SuiteOptions } from '../../run/suite.ts';
import { runSuites } from '../../run/suites.ts';
import { type Invocation, present, print } from '../invocation.ts';
import { offerRegistry } from '../setup/mirror.ts';
import { showVerdict } from '../verdict.ts';
import { noteSuitesRan } from '../warmed.ts';

export async function run(invocation: Invocation, suites: string[]): Promise<number> {
  const { flags, out } = invocation;
  if (flags.shellOnFailure && !(invocation.isInteractive && process.stdout.isTTY)) {
    throw new UsageError('usage', '--shell-on-failure needs a terminal');
  }
  const { options, progress } = present(invocation);
  const openShell: SuiteOptions['onFailure'] = async (session, environment, { label, problems }) => {
    const { attachShell } = await import('../../interactive/shell/shell.ts');
    await progress.settle();
    out.write(
      `\n${problems
        .slice(0, 3)
        .map((problem) => `${formatProblem(problem, label)}\n`)
        .join('')}`,
    );
    out.write(`This shell has the files and services as ${label} left them. Leave it with "exit".\n`);
    await attachShell(session, environment, { settle: progress.settle });
  };
  // One at a time, since there is one terminal.
  const debugging = flags.shellOnFailure && { onFailure: openShell, jobs: 1 };
  const receipt = await runSuites({ ...options, ...debugging, suites }).finally(progress.settle);
  showVerdict(invocation, receipt);
  print(invocation, receipt, '');
  if (await offerRegistry(invocation, receipt)) return run(invocation, suites);
  if (receipt.verdict === 'passed') noteSuitesRan();
  return receipt.exitCode;
}

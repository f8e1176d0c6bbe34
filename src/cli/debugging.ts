import { UsageError } from '../errors.ts';
import { formatProblem } from '../report/summary.ts';
import type { SuiteOptions } from '../run/suite.ts';
import type { Invocation } from './invocation.ts';
import type { Progress } from './progress.ts';

const MAX_SHOWN = 3;

/** What `--shell-on-failure` adds to a run's options. */
export function debuggingOptions(
  { flags, out, isInteractive }: Invocation,
  { settle }: Progress,
): Pick<SuiteOptions, 'onFailure' | 'jobs'> {
  if (!flags.shellOnFailure) return {};
  if (!isInteractive || !process.stdout.isTTY) throw new UsageError('usage', '--shell-on-failure needs a terminal');
  return {
    // There is one terminal.
    jobs: 1,
    async onFailure(session, environment, { label, problems }) {
      const { attachShell } = await import('../interactive/shell/shell.ts');
      await settle();
      const shown = problems.slice(0, MAX_SHOWN).map((problem) => `${formatProblem(problem, label)}\n`);
      out.write(
        `\n${shown.join('')}This shell has the files and services as ${label} left them. Leave it with "exit".\n`,
      );
      await attachShell(session, environment, { settle });
    },
  };
}

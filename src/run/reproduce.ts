import { quoteWord } from '../host/quote.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { RunOptions } from '../session/options.ts';
import type { Session } from '../session/session.ts';

export interface Reproduction {
  /** How the user starts us. */
  program?: string | undefined;
  /** The command and its operands, if they are not `run SUITE`. */
  command?: string[];
}

type Options = Omit<RunOptions, 'suites'> & Reproduction;

/** The command that runs one suite of this run again. */
export function reproduceCommand(session: Session, plan: SuitePlan, options: Options): string {
  const python = options.python ?? (plan.label === plan.name || options.command ? undefined : plan.python?.version);
  return commandLine(session, options.command ?? ['run', plan.name], { ...options, python });
}

/** One of our commands with this run's flags, quoted for the host's shell. */
export function commandLine({ project, host, redact }: Session, command: string[], options: Options): string {
  const valued = {
    '--project': project.directory,
    '--ref': options.ref,
    '--base': options.base,
    '--python': options.python,
    '--platform': options.platform,
  };
  const words = [
    ...command,
    ...Object.entries(valued).flatMap(([flag, value]) => (value ? [flag, value] : [])),
    ...Object.keys(options.env ?? {}).flatMap((name) => ['--env', name]),
    ...(options.allowDocker ? ['--allow-docker'] : []),
    ...(options.merge === false ? ['--no-merge'] : []),
    ...(options.collectOnly ? ['--collect-only'] : []),
    ...(options.pytestArgs?.length ? ['--', ...options.pytestArgs.map(redact)] : []),
  ];
  // PowerShell's shim for npm programs drops a bare --.
  const quote = (word: string) =>
    word === '--' && host.platform === 'win32' ? "'--'" : quoteWord(word, host.platform);
  return [options.program ?? 'contract', ...words.map(quote)].join(' ');
}

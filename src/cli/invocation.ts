import { UsageError } from '../errors.ts';
import type { SuiteOptions } from '../run/suite.ts';
import type { Flags } from './flags.ts';
import { createProgress, type Progress } from './progress.ts';

/** One use of the command line. */
export interface Invocation {
  flags: Flags;
  /** The arguments after `--`. */
  passed: string[];
  /** How the user starts us. */
  program: string;
  signal: AbortSignal;
  /** For people: standard output, unless that is kept for `--json`. */
  out: NodeJS.WriteStream;
  /** Whether someone can answer a question. */
  isInteractive: boolean;
}

export interface Presentation {
  options: Omit<SuiteOptions, 'suites'>;
  progress: Progress;
}

/** The library's options for these flags, with progress and questions on the terminal. */
export function present({ flags, passed, program, signal, out, isInteractive }: Invocation): Presentation {
  const { project, ref, base, merge, refresh, python, platform, artifacts, allowDocker, setup, collectOnly, jobs } =
    flags;
  const progress = createProgress(out, flags.verbose ?? false);
  const confirm = async (question: string) => {
    await progress.settle();
    const { confirm } = await import('./prompts.ts');
    return confirm(question, signal);
  };
  const options = {
    project,
    ref,
    base,
    merge,
    refresh,
    python,
    platform,
    artifacts,
    allowDocker,
    setup,
    collectOnly,
    jobs,
    program,
    signal,
    env: variablesOf(flags.env ?? []),
    pytestArgs: passed,
    output: progress.output,
    onEvent: progress.onEvent,
    confirm: isInteractive ? confirm : undefined,
  };
  return { options, progress };
}

/** Prints the document for `--json`, and otherwise the text. */
export function print({ flags, out }: Invocation, document: unknown, text: string): void {
  if (flags.json) process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
  else out.write(text);
}

/** A flag that a command would ignore could mislead about what was tested. */
export function refuseFlags({ flags }: Invocation, command: string, names: (keyof Flags)[]): void {
  const name = names.find((candidate) => flags[candidate] !== undefined);
  if (name)
    throw new UsageError('usage', `"${command}" does not take --${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
}

function variablesOf(assignments: string[]): Record<string, string> {
  const entries = assignments.map((assignment) => {
    const [, name, value = name && process.env[name]] = /^([A-Za-z_][\w.-]*)(?:=(.*))?$/s.exec(assignment) ?? [];
    if (!name) throw new UsageError('usage', '--env: expected NAME or NAME=VALUE');
    if (value === undefined)
      throw new UsageError('usage', `--env ${name}: it is not set in this shell`, {
        fix: `Give it a value: --env ${name}=VALUE`,
      });
    return [name, value];
  });
  return Object.fromEntries(entries);
}

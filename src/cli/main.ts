import { inspect } from 'node:util';
import { type Command, CommanderError } from 'commander';
import { ContractError, EnvironmentError, messageOf, UsageError } from '../errors.ts';
import { problemOf } from '../report/receipt.ts';
import { formatProblem } from '../report/summary.ts';
import type { Act } from './define.ts';
import { type Flags, splitArguments } from './flags.ts';
import { defineProgram, PASSING_COMMANDS } from './program.ts';

// Containers end with our connections, so leaving without tidying up is safe.
const INTERRUPT_GRACE_MS = 4000;

/** Runs the command line and returns its exit status. `program` is how the user starts us. */
export async function main(args: string[], program = 'contract'): Promise<number> {
  const { own, passed } = splitArguments(args);
  const json = own.includes('--json');
  const out = json ? process.stderr : process.stdout;
  const signal = abortOnInterrupt();

  let status = 0;
  const act: Act =
    (work) =>
    async (...operands) => {
      const command = operands.at(-1) as Command;
      if (passed.length > 0 && !PASSING_COMMANDS.includes(command.name())) {
        throw new UsageError('usage', `"${command.name()}" takes no arguments after --`);
      }
      const isInteractive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
      status = await work(
        { flags: command.optsWithGlobals<Flags>(), passed, program, signal, out, isInteractive },
        ...operands,
      );
    };
  try {
    await defineProgram(act).parseAsync(own, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const failure = failureOf(error);
    if (!(error instanceof CommanderError)) process.stderr.write(`${formatProblem(failure)}\n`);
    if (own.includes('--verbose') && failure.code === 'unexpected') process.stderr.write(`${inspect(failure.cause)}\n`);
    const document = {
      format: 1,
      verdict: 'error',
      exitCode: failure.exitCode,
      suites: [],
      problems: [problemOf(failure)],
    };
    if (json) process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
    return failure.exitCode;
  }
}

function failureOf(cause: unknown): ContractError {
  if (cause instanceof ContractError) return cause;
  if (cause instanceof CommanderError) return new UsageError('usage', cause.message);
  return new EnvironmentError('unexpected', messageOf(cause), { cause });
}

function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      controller.abort();
      setTimeout(() => process.exit(130), INTERRUPT_GRACE_MS);
    });
  }
  return controller.signal;
}

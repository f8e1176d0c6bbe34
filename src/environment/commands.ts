import type { Readable, Writable } from 'node:stream';
import { tee } from '../artifacts/log-file.ts';
import type { Container } from '../engine/container.ts';
import type { CommandOptions } from '../engine/exec.ts';
import { execOrThrow } from '../engine/exec-or-throw.ts';
import { SCRIPTS, USER, WORKSPACE } from '../host/container-paths.ts';
import { Tail } from '../host/tail.ts';
import { secondsOf } from '../host/units.ts';
import type { Transfer } from '../snapshots/types.ts';
import { shellCommand } from '../steps/step.ts';

interface PrepareOptions extends CommandOptions {
  input?: Readable;
  /** Also gets the output. */
  copy?: Writable | undefined;
  timeout?: string;
}

const TIMED_OUT = 124;

/** A command that prepares a suite's container. If it fails, the error shows its last lines. */
export async function prepareWith(
  container: Container,
  what: string,
  command: string[],
  options: PrepareOptions,
): Promise<void> {
  const { copy, timeout } = options;
  const tail = new Tail();
  const limit = timeout ? ['timeout', '--kill-after=5', `${secondsOf(timeout)}`] : [];
  const output = copy && tee(copy, tail);
  const meanings = timeout ? { [TIMED_OUT]: `timed out after ${timeout}` } : undefined;
  await execOrThrow(
    container,
    [...limit, ...command],
    { ...options, stdout: output, stderr: output },
    { code: 'setup', what, tail, meanings },
  );
}

export function runSetupCommand(
  container: Container,
  line: string,
  timeout: string,
  options: PrepareOptions,
): Promise<void> {
  return prepareWith(container, `the setup command "${line}"`, shellCommand(line), {
    ...options,
    timeout,
  });
}

export async function checkOut(
  container: Container,
  transfer: Transfer | undefined,
  signal: AbortSignal,
): Promise<void> {
  if (!transfer) return;
  await prepareWith(container, 'the checkout', ['sh', `${SCRIPTS}/checkout.sh`, WORKSPACE], {
    user: USER,
    input: transfer.open(),
    signal,
  });
}

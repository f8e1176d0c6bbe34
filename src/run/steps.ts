import type { Readable, Writable } from 'node:stream';
import type { Container } from '../engine/container.ts';
import { type CommandOptions, exec } from '../engine/exec.ts';
import { EnvironmentError } from '../errors.ts';
import type { Transfer } from '../git/types.ts';
import { Tail } from '../host/tail.ts';
import { secondsOf } from '../host/units.ts';
import { hintFor } from '../provision/hints.ts';
import { SCRIPTS, USER, WORKSPACE } from '../provision/layout.ts';
import { tee } from './log-file.ts';

interface StepOptions extends CommandOptions {
  input?: Readable;
  /** Also gets the output. */
  copy?: Writable | undefined;
  timeout?: string;
}

const TIMED_OUT = 124;

/** A command that prepares a suite's container. If it fails, the error shows its last lines. */
export async function runStep(
  container: Container,
  what: string,
  command: string[],
  options: StepOptions,
): Promise<void> {
  const { copy, timeout } = options;
  const tail = new Tail();
  const limit = timeout ? ['timeout', '--kill-after=5', `${secondsOf(timeout)}`] : [];
  const status = await exec(container.handle, [...limit, ...command], {
    ...options,
    stdout: copy ? tee(copy, tail) : tail,
  });
  if (status === 0) return;
  const outcome = timeout && status === TIMED_OUT ? `timed out after ${timeout}` : `failed with exit status ${status}`;
  throw new EnvironmentError('setup', `${what} ${outcome}\n${tail.text()}`.trim(), {
    fix: hintFor(tail.text(), status),
  });
}

export function runSetupCommand(
  container: Container,
  line: string,
  timeout: string,
  options: StepOptions,
): Promise<void> {
  return runStep(container, `the setup command "${line}"`, ['bash', '-e', '-o', 'pipefail', '-c', line], {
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
  await runStep(container, 'the checkout', ['sh', `${SCRIPTS}/checkout.sh`, WORKSPACE], {
    user: USER,
    input: transfer.open(),
    signal,
  });
}

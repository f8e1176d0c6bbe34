import { EnvironmentError } from '../errors.ts';
import { hintFor } from '../host/hints.ts';
import type { Tail } from '../host/tail.ts';
import type { Container } from './container.ts';
import { type ExecOptions, exec } from './exec.ts';

export interface Failure {
  code: string;
  /** What the command does, for the message. */
  what: string;
  /** Where its messages go, so that the error can show the last of them. */
  tail: Tail;
  /** Words for the exit statuses that have a known meaning. */
  meanings?: Record<number, string>;
}

/** Runs a command that must succeed. Without a `stdout`, all of its output goes to the tail. */
export async function execOrThrow(
  container: Container,
  command: string[],
  options: Partial<ExecOptions> & Pick<ExecOptions, 'signal'>,
  { code, what, tail, meanings }: Failure,
): Promise<void> {
  const status = await exec(container.handle, command, {
    ...options,
    stdout: options.stdout ?? tail,
    stderr: options.stderr ?? tail,
  });
  if (status === 0) return;
  const outcome = meanings?.[status] ?? `failed with exit status ${status}`;
  throw new EnvironmentError(code, `${what} ${outcome}\n${tail.text()}`.trim(), { fix: hintFor(tail.text(), status) });
}

import { ContractError, EnvironmentError, hasCode, Interrupted, messageOf } from '../errors.ts';
import { hintFor } from '../host/hints.ts';

const CONNECTION_LOST = ['ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'];

/** Any failure as one that has an exit status and is safe to show. */
export function explain(error: unknown, context: { signal: AbortSignal; redact(text: string): string }): ContractError {
  const failure = context.signal.aborted ? new Interrupted() : classify(error);
  failure.message = context.redact(failure.message);
  return failure;
}

function classify(cause: unknown): ContractError {
  if (cause instanceof ContractError) return cause;
  const message = messageOf(cause).trim();
  const syscall = cause instanceof Error && 'syscall' in cause ? cause.syscall : undefined;
  if (hasCode(cause, ...CONNECTION_LOST) || syscall === 'connect') {
    const fix = 'Run again once it is back. To check it: contract doctor';
    return new EnvironmentError('engine', `the connection to the engine was lost: ${message}`, { fix, cause });
  }
  if (cause instanceof Error && 'statusCode' in cause) {
    return new EnvironmentError('engine', `the engine refused a request: ${message}`, { fix: hintFor(message), cause });
  }
  if (syscall) return new EnvironmentError('host', message, { cause });
  return new EnvironmentError('unexpected', message, { fix: hintFor(message) ?? 'Run again with --verbose.', cause });
}

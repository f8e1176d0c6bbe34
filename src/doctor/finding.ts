import { ContractError, messageOf } from '../errors.ts';

export interface Finding {
  check: string;
  /** A `problem` would stop a run. A `warning` may. */
  status: 'ok' | 'warning' | 'problem' | 'unchecked';
  message: string;
  fix?: string | undefined;
}

export function problemFrom(check: string, error: unknown, fix?: string): Finding {
  const own = error instanceof ContractError ? error.fix : undefined;
  return { check, status: 'problem', message: messageOf(error), fix: own ?? fix };
}

/** An expected failure: what happened and where, then what to do next. Anything else is a bug of ours. */
export abstract class ContractError extends Error {
  abstract readonly exitCode: number;
  /** The name of this failure in `--json` output. */
  readonly code: string;
  readonly fix: string | undefined;

  constructor(code: string, message: string, options: { fix?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.fix = options.fix;
  }
}

/** The checkout breaks a contract before any test runs, as when a source does not match its lock. */
export class SuiteFailure extends ContractError {
  readonly exitCode = 1;
}

/** Wrong usage, wrong configuration or missing consent. */
export class UsageError extends ContractError {
  readonly exitCode = 2;
}

/** The engine, Git or provisioning failed, so nothing is known about the suite. */
export class EnvironmentError extends ContractError {
  readonly exitCode = 3;
}

/** We cannot run this as CI does, so nothing is known about it. */
export class NotCovered extends ContractError {
  readonly exitCode = 4;

  constructor(reason: string) {
    super('not-covered', reason);
  }
}

export class Interrupted extends ContractError {
  readonly exitCode = 130;

  constructor() {
    super('interrupted', 'interrupted');
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

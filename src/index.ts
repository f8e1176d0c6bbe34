import type { Receipt } from './report/receipt.ts';
import { runSuites as run } from './run/suites.ts';
import type { RunOptions } from './session/options.ts';

export { ContractError } from './errors.ts';
export { type EnvironmentOptions, type StartedEnvironment, startEnvironment } from './interactive/start.ts';
export type { Case, Outcome, Problem } from './policy/types.ts';
export type { Receipt, SuiteResult, Verdict } from './report/receipt.ts';
export { type ListedSuite, listSuites, type SuiteList } from './run/list.ts';
export type { RunEvent, RunOptions, SessionOptions } from './session/options.ts';

/** Provisions, runs and judges suites. It throws a `ContractError` for wrong usage or configuration. */
export const runSuites: (options: RunOptions) => Promise<Receipt> = run;

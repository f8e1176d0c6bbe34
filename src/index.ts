import { runSuitesOrJobs } from './check/suites.ts';
import type { Receipt } from './report/receipt.ts';
import type { RunOptions } from './session/options.ts';

export { checkJobs } from './check/check.ts';
export { listJobs } from './check/list.ts';
export type { CheckOptions } from './check/options.ts';
export { ContractError } from './errors.ts';
export { type EnvironmentOptions, type StartedEnvironment, startEnvironment } from './interactive/start.ts';
export type { Case, Outcome, Problem } from './policy/types.ts';
export type { CheckReceipt, JobList, ListedJob } from './report/check-receipt.ts';
export type { Receipt, StepResult, SuiteResult, Verdict } from './report/receipt.ts';
export { type ListedSuite, listSuites, type SuiteList } from './run/list.ts';
export type { RunEvent, RunOptions, SessionOptions } from './session/options.ts';

/** Provisions, runs and judges suites. It throws a `ContractError` for wrong usage or configuration. */
export const runSuites: (options: RunOptions) => Promise<Receipt> = runSuitesOrJobs;

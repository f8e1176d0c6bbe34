import * as check from './check/check.ts';
import * as list from './check/list.ts';
import type { CheckOptions } from './check/options.ts';
import { runSuitesOrJobs } from './check/suites.ts';
import type { CheckReceipt, JobList } from './report/check-receipt.ts';
import type { Receipt } from './report/receipt.ts';
import type { RunOptions } from './session/options.ts';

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

/** Runs the jobs of a pull request. It throws for wrong usage, a conflict or a refused workflow; all else is in the receipt. */
export const checkJobs: (options?: CheckOptions) => Promise<CheckReceipt> = check.checkJobs;

/** What would run, what would not, and why. It needs no engine. */
export const listJobs: (options?: CheckOptions) => Promise<JobList> = list.listJobs;

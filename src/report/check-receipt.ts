import type { Problem } from '../policy/types.ts';
import type { MergedBase, Receipt } from './receipt.ts';

/**
 * `runs`: here. `not-covered`: CI runs it, and we cannot. `invalid`: CI would fail to start it.
 * `ci-only`: on Windows or macOS. `left-out`: by `leave_out` or `--python`.
 * `skipped`: by its `if` or `needs`. `not-started`: this pull request does not start its workflow.
 */
export type JobStatus = 'runs' | 'not-covered' | 'invalid' | 'ci-only' | 'left-out' | 'skipped' | 'not-started';

/** What was decided for a job, or for one combination of its matrix. */
export interface ListedJob {
  /** `FILE.yml#ID`. */
  name: string;
  /** Unique in a run. `contract check LABEL` runs only this one, with what it needs. */
  label: string;
  file: string;
  line: number;
  matrix?: Record<string, unknown> | undefined;
  /** Whether it counts towards the verdict. */
  selected: boolean;
  status: JobStatus;
  reason?: string | undefined;
}

export interface CheckedBase extends MergedBase {
  fetchedAt: string | undefined;
  /** False with `--no-merge`. */
  merged: boolean;
}

/** What `check --list --json` prints. */
export interface JobList {
  project: { name: string; directory: string };
  base: CheckedBase | undefined;
  jobs: ListedJob[];
}

/** What `check --json` prints. Its `suites` are the selected jobs. */
export interface CheckReceipt extends Receipt, Omit<JobList, 'project'> {
  /** Those of the whole run, such as that no job ran. */
  problems: Problem[];
}

import { Unreadable } from '../unread.ts';

/** A workflow is untrusted input. These bound the time and memory that reading one can take. */
export const LIMITS = {
  workflowBytes: 256 * 1024,
  aliases: 100,
  /** GitHub's own limit. */
  combinations: 256,
  /** Before `exclude`. */
  matrixProduct: 4096,
  /** The size of a job, with aliases expanded and the scripts that it runs, times its combinations. */
  expandedJobBytes: 2 * 1024 * 1024,
  /** One script or value, after expansion. */
  textLength: 64 * 1024,
  variables: 256,
  jobs: 128,
  /** Combinations of all jobs, in one check. */
  jobsOfRun: 1024,
  /** Workflows that call one another. GitHub's own limit. */
  workflowDepth: 10,
  services: 16,
  /** Scripts and actions of the repository that run one another. */
  scriptDepth: 4,
  /** In one combination of a job. */
  commands: 500,
  pytestRuns: 32,
  /** Test runs that differ in more than the Python version. */
  suitesOfJob: 64,
};

export function refuseLongText(text: string): string {
  if (text.length > LIMITS.textLength) throw new Unreadable('a script or value is longer than the limit of 64 KiB');
  return text;
}

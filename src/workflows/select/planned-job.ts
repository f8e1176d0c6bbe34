import type { Combination } from '../syntax/matrix.ts';
import type { Job } from '../syntax/shapes.ts';
import type { Workflow } from '../syntax/workflow.ts';
import type { Place } from '../unread.ts';
import type { GithubContext } from './github.ts';

/** What a job's dependants see of it. */
export interface NeededJob {
  result: 'success' | 'failure' | 'cancelled' | 'skipped';
  outputs: Record<string, string>;
}

/** The contexts that are known before a job starts. */
export interface JobContexts {
  github: GithubContext;
  matrix: Combination;
  strategy: { 'fail-fast': boolean; 'job-index': number; 'job-total': number; 'max-parallel': number };
  needs: Record<string, NeededJob>;
  inputs: Record<string, unknown>;
  vars: Record<string, string>;
  secrets: Record<string, string>;
}

/** One combination of one job, whose `if` and `runs-on` have been decided. */
export interface PlannedJob extends Place {
  /** `FILE.yml#ID`. In a workflow that a job calls, `FILE.yml#CALLER/ID`. */
  name: string;
  /** Unique in a run, and safe as a folder's name on any system. */
  label: string;
  /** Its key in `workflow.jobs`. */
  id: string;
  /** The one that holds its steps. */
  workflow: Workflow;
  job: Job;
  /** The labels of its `runs-on`. */
  runsOn: string[];
  contexts: JobContexts;
}

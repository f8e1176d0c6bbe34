import type { Writable } from 'node:stream';
import type { Container } from '../../engine/container.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Supervisor } from '../../steps/supervisor.ts';
import type { JobPlan, RunDefaults } from '../plan/plan.ts';

export type Conclusion = 'success' | 'failure' | 'skipped';

/** An entry of the `steps` context. */
export interface StepContext {
  outputs: Record<string, string>;
  outcome: Conclusion;
  /** After `continue-on-error`. */
  conclusion: Conclusion;
}

/** What steps leave for later ones. It is plain data, so that it can be cached with their files. */
export interface JobState {
  env: Record<string, string>;
  /** Folders that come before the PATH. */
  path: string[];
  steps: Record<string, StepContext>;
  masks: string[];
  summary: string;
  isUntouched: boolean;
  /** How many scripts have run. */
  scripts: number;
}

export function initialState(): JobState {
  return { env: {}, path: [], steps: {}, masks: [], summary: '', isUntouched: true, scripts: 0 };
}

export function addPaths(state: JobState, folders: string[]): void {
  state.path = [...new Set([...folders.toReversed(), ...state.path])];
}

/** A job's steps in one container. */
export interface JobRun {
  session: ConnectedSession;
  plan: JobPlan;
  state: JobState;
  container: Container;
  signal: AbortSignal;
  supervisor: Supervisor;
  output: Writable;
  /** The image's PATH. */
  path: string;
  /** GitHub's variables. */
  variables: Record<string, string>;
  /** The user's proxy and mirrors with their passwords, while a step runs that only installs. */
  downloads?: Record<string, string> | undefined;
  serviceIds: Record<string, string>;
  /** Written before each script. */
  files: Record<string, string>;
  onRecords?(records: Map<string, Buffer>): void;
}

/** The job's own list of steps, or that of a composite action. */
export interface Frame {
  steps: Record<string, StepContext>;
  hasFailed: boolean;
  /** Of the steps that it is inside. */
  env: Record<string, string>;
  defaults: RunDefaults;
  /** As of `Date.now()`. */
  deadline: number;
  depth: number;
  action?: { inputs: Record<string, string>; folder: string };
  /** The outer frame, for the job's status. */
  job?: Frame;
}

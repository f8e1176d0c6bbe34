import type { Container } from '../../engine/container.ts';
import { quoteWord } from '../../host/quote.ts';
import type { WorkflowService } from '../../services/from-workflow.ts';
import type { Session } from '../../session/session.ts';
import type { GithubContext } from '../../workflows/select/github.ts';
import type { PlannedJob } from '../../workflows/select/planned-job.ts';
import type { Tool } from '../machine/versions.ts';

/**
 * What a step does, from least to most. All but the last may be cached. What `resolves` installs can change
 * without any change to the checkout.
 */
export const EFFECTS = ['sets-up', 'installs', 'resolves', 'checks'] as const;
export type Effect = (typeof EFFECTS)[number];

/** By lower-case name. One that is empty is left out. */
export type Inputs = Partial<Record<string, string>>;

/** Our equivalent of an action. */
export interface Action {
  /** The inputs that `plan` honours. */
  inputs: string[];
  /** Inputs that change no result here. They are never evaluated. */
  ignores?: string[] | 'the rest';
  /** Called before the job, to learn what it needs, and again when the step runs. It may throw `NotCovered`. */
  plan(inputs: Inputs, context: ActionContext): ActionPlan | Promise<ActionPlan>;
}

export interface ActionContext {
  /** What follows the @. */
  ref: string;
  /** Of the action, as in @v5. A commit counts as the newest. */
  major: number;
  github: GithubContext;
  /** Whether no earlier step can have used the workspace. */
  isUntouched: boolean;
  /** A file of the workspace, or undefined if it is missing or empty. */
  read(file: string): Promise<string | undefined>;
}

export interface ActionPlan {
  effect: Effect;
  tools?: Tool[];
  services?: Record<string, WorkflowService>;
  checkout?: CheckoutRequest;
  /** For bash, in the workspace. */
  script?: string;
  /** Runs once the script has succeeded, and may give more outputs. */
  onHost?(place: HostPlace): Promise<Record<string, string> | undefined>;
  /** For the later steps. */
  env?: Record<string, string>;
  path?: string[];
  outputs?: Record<string, string>;
}

export interface CheckoutRequest {
  /** The branch itself, not its merge with the base. */
  isHead: boolean;
  /** 0 is the whole history. */
  depth: number;
  tags: boolean;
  submodules: boolean;
  lfs: boolean;
}

export interface HostPlace {
  session: Session;
  job: PlannedJob;
  container: Container;
  signal: AbortSignal;
}

/** The step would fail in CI too. */
export class StepFailure extends Error {}

/** A line of bash in which each word stays one word. */
export function line(...words: string[]): string {
  return words.map((word) => quoteWord(word, 'linux')).join(' ');
}

export function isOn(input: string | undefined): boolean {
  return input?.toLowerCase() === 'true';
}

export function linesOf(text: string | undefined): string[] {
  const lines = (text ?? '').split('\n').map((each) => each.trim());
  return lines.filter((each) => each && !each.startsWith('#'));
}

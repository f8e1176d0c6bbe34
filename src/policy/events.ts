import type { Cause, Phase, Place, Problem } from './types.ts';

/** What a session did, in terms that hold for any test framework. A runner makes these from its own records. */
export type TestEvent =
  /** The framework has read its options. `byCommand`: a command chose what to run, and not the suite's keys. */
  | { type: 'start'; byCommand?: boolean }
  /** An argument narrowed what the suite selects. */
  | { type: 'filter'; argument: string }
  /** An argument asked for no case to be run, as for a list of them. */
  | { type: 'dry'; argument: string }
  /** A selected case. No two have the same id. */
  | { type: 'case'; id: string; contracts: string[] }
  /** A case that belongs to the suite, and yet was not selected. */
  | ({ type: 'deselected'; id: string } & Place)
  /** A module that could not be read, or a skipped one that may hold selected cases. */
  | ({ type: 'collector'; id: string; outcome: 'failed' | 'skipped' } & Cause)
  /** Every case is listed. Ids and files start at `root`. */
  | { type: 'collected'; count: number; root?: string }
  | { type: 'begin'; id: string }
  /** A case has passed when its call and then its teardown have. */
  | ({ type: 'report'; id: string; phase: Phase; outcome: ReportOutcome } & Cause)
  /** The framework's own error, such as a wrong option. */
  | { type: 'error'; reason: string }
  /** A fault that only this framework can have. */
  | { type: 'problem'; problem: Problem }
  | { type: 'unreadable'; text: string }
  | { type: 'finish'; status: number };

export type ReportOutcome = 'passed' | 'failed' | 'skipped' | 'xfailed' | 'xpassed';

export type EventOf<Type extends TestEvent['type']> = Extract<TestEvent, { type: Type }>;

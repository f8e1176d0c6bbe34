/** What a suite requires of its test sessions. A session is one run of a test framework. */
export interface Rules {
  name: string;
  policy: 'builtin' | 'project';
  /** A marker expression; false is none; undefined is the suite's name. */
  marker?: string | false | undefined;
  contracts: readonly string[];
  allow_skips: readonly string[];
  allow_xfails?: readonly string[];
}

/** Where, from the session's root folder; lines count from 1. */
export interface Place {
  file?: string | undefined;
  line?: number | undefined;
}

export interface Cause extends Place {
  /** One line. */
  reason?: string | undefined;
}

export interface Problem extends Cause {
  code: string;
  message: string;
  /** What to do next. */
  fix?: string | undefined;
  /** The id of the case or module that it is about. */
  subject?: string | undefined;
}

export type Outcome = 'passed' | 'failed' | 'error' | 'skipped' | 'xfailed' | 'xpassed' | 'retried' | 'not-run';

export type Phase = 'setup' | 'call' | 'subtest' | 'teardown';

/** One that did not pass has a cause, and the phase in which that came. */
export interface Case extends Cause {
  id: string;
  outcome: Outcome;
  contracts: string[];
  phase?: Phase | undefined;
  /** It had begun, and had not ended when its session did. */
  running?: true | undefined;
  /** With `--compare`: what the same case did on the base. */
  base?: 'passed' | 'failed' | 'absent' | undefined;
}

export interface Judgement {
  /** `partial`: a filtered run in which all that ran passed. `collected`: a valid selection, nothing executed. */
  verdict: 'passed' | 'failed' | 'partial' | 'collected';
  cases: Case[];
  obligations: { name: string; met: boolean }[];
  /** Ids of the cases and modules that `allow_skips` or `allow_xfails` excused. */
  allowedSkips: string[];
  problems: Problem[];
}

export interface RunMode {
  collectOnly: boolean;
  /** The user narrowed the selection, which only `watch` permits. */
  filtered: boolean;
}

/** What only a test framework's runner can say in a problem. */
export interface Wording {
  tool: string;
  statusNames: Record<number, string>;
  fixes: { deselected: string; filtered: string; missingObligation(name: string): string };
}

/** What a suite requires of a pytest run. */
export interface Rules {
  name: string;
  policy: 'builtin' | 'project';
  /** A marker expression; false selects every case; undefined is the suite's name. */
  marker?: string | false | undefined;
  contracts: readonly string[];
  allow_skips: readonly string[];
  allow_xfails?: readonly string[];
}

export interface Problem {
  code: string;
  message: string;
  /** What to do next. */
  fix?: string | undefined;
  /** Where, from pytest's root folder; lines count from 1. */
  file?: string | undefined;
  line?: number | undefined;
}

export type Outcome = 'passed' | 'failed' | 'error' | 'skipped' | 'xfailed' | 'xpassed' | 'retried' | 'not-run';

export interface Case {
  id: string;
  outcome: Outcome;
  contracts: string[];
}

export interface Judgement {
  /** `partial`: a filtered run in which all that ran passed. `collected`: a valid selection, nothing executed. */
  verdict: 'passed' | 'failed' | 'partial' | 'collected';
  cases: Case[];
  obligations: { name: string; met: boolean }[];
  /** Ids of the cases whose skip `allow_skips` excused. */
  allowedSkips: string[];
  problems: Problem[];
}

export interface RunMode {
  collectOnly: boolean;
  /** The user narrowed the selection, which only `watch` permits. */
  filtered: boolean;
}

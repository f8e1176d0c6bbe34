import { settleCase } from '../policy/case-record.ts';
import { numberRepeats } from '../policy/judge.ts';
import type { Case, Outcome } from '../policy/types.ts';
import { tallyRecords } from './runners.ts';

export interface ReasonCount {
  reason: string;
  count: number;
}

/** What test sessions did, with no policy applied. */
export interface Sessions {
  /** Every selected case. A module that could not be read is an `error`, and one that was skipped whole is `skipped`. */
  cases: Case[];
  /** The commonest reason first. */
  skips: ReasonCount[];
  /** Unexpected passes too. */
  xfails: ReasonCount[];
  /** The cases that had begun and not ended. Parallel workers give several. */
  running: string[];
  /** The frameworks' own errors, such as a wrong option. */
  errors: string[];
  /** The folders in the container from which the sessions' ids and files start. */
  roots: string[];
}

/** Reads the records of one step, or of several in one map. */
export function readSessions(records: ReadonlyMap<string, Buffer>): Sessions {
  const sessions = tallyRecords(records);
  const uniqueId = numberRepeats();
  const cases = sessions
    .flatMap(({ modules, records: listed, dry }): Case[] => [
      ...modules.map(({ id, outcome, reason, file, line }): Case => {
        return { id, outcome: outcome === 'failed' ? 'error' : outcome, contracts: [], reason, file, line };
      }),
      ...(dry ? [] : [...listed.values()].map((record) => settleCase(record).settled)),
    ])
    .map((found) => ({ ...found, id: uniqueId(found.id) }));
  return {
    cases,
    skips: countReasons(cases, ['skipped']),
    xfails: countReasons(cases, ['xfailed', 'xpassed']),
    running: cases.filter(({ running }) => running).map(({ id }) => id),
    errors: sessions.flatMap(({ error, wording }) => (error === undefined ? [] : `${wording.tool} stopped: ${error}`)),
    roots: [...new Set(sessions.flatMap(({ collected }) => collected?.root ?? []))],
  };
}

/** The commonest reason first. */
export function countReasons(cases: readonly Case[], outcomes: Outcome[]): ReasonCount[] {
  const counts = new Map<string, number>();
  for (const { outcome, reason } of cases) {
    const key = reason || 'no reason given';
    if (outcomes.includes(outcome)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return [...counts].map(([reason, count]) => ({ reason, count })).sort((a, b) => b.count - a.count);
}

import type { EventOf } from './events.ts';
import type { Outcome } from './types.ts';

export type Report = EventOf<'report'>;

/** What is known of a selected case so far. */
export interface CaseRecord {
  id: string;
  contracts: string[];
  called: boolean;
  tornDown: boolean;
  /** The report that spoils it. No later report clears this. */
  fault: Report | undefined;
  retried: boolean;
  /** It skipped, and `allow_skips` excuses that. */
  excused: boolean;
}

export function openRecord({ id, contracts }: EventOf<'case'>): CaseRecord {
  return { id, contracts, called: false, tornDown: false, fault: undefined, retried: false, excused: false };
}

export function applyReport(record: CaseRecord, report: Report, isExcused: boolean): void {
  record.tornDown = report.phase === 'teardown';
  if (isExcused) {
    record.excused = true;
  } else if (report.outcome !== 'passed') {
    if (!record.fault || (report.outcome === 'failed' && record.fault.outcome !== 'failed')) record.fault = report;
    record.retried = false;
  } else if (report.phase === 'call') {
    record.called = true;
    // A call also passes after its own failed subtest, in the same attempt.
    record.retried = record.fault?.outcome === 'failed' && record.fault.phase !== 'subtest';
  }
}

export function outcomeOf({ fault, retried, excused, called, tornDown }: CaseRecord): Outcome {
  if (retried) return 'retried';
  if (fault?.outcome === 'failed') return fault.phase === 'setup' || fault.phase === 'teardown' ? 'error' : 'failed';
  if (fault) return fault.outcome;
  if (!tornDown) return 'not-run';
  if (excused) return 'skipped';
  return called ? 'passed' : 'not-run';
}

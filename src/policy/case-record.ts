import type { EventOf } from './events.ts';
import type { Case, Outcome } from './types.ts';

export type Report = EventOf<'report'>;

/** What is known of a selected case so far. */
export interface CaseRecord {
  id: string;
  contracts: string[];
  begun: boolean;
  called: boolean;
  tornDown: boolean;
  /** No later report clears this. */
  failure: Report | undefined;
  retried: boolean;
  /** Its skips and xfails, which a suite may allow. */
  excusable: Report[];
}

export function openRecord({ id, contracts }: EventOf<'case'>): CaseRecord {
  return {
    id,
    contracts,
    begun: false,
    called: false,
    tornDown: false,
    failure: undefined,
    retried: false,
    excusable: [],
  };
}

export function applyReport(record: CaseRecord, report: Report): void {
  record.tornDown = report.phase === 'teardown';
  if (report.outcome !== 'passed') {
    if (report.outcome === 'failed') record.failure ??= report;
    else record.excusable.push(report);
    record.retried = false;
  } else if (report.phase === 'call') {
    record.called = true;
    // A call also passes after its own failed subtest, in the same attempt.
    record.retried = record.failure !== undefined && record.failure.phase !== 'subtest';
  }
}

/** `excused`: it did not pass, but it ended, and all that kept it from passing is allowed. */
export function settleCase(
  record: CaseRecord,
  isAllowed: (report: Report) => boolean = () => false,
): { settled: Case; excused: boolean } {
  const { id, contracts, failure, excusable, tornDown } = record;
  const fault = failure ?? excusable.find((report) => !isAllowed(report));
  const cause = fault ?? (tornDown ? excusable[0] : undefined);
  if (cause) {
    const { phase, reason, file, line } = cause;
    return {
      settled: { id, outcome: outcomeOf(record, cause), contracts, phase, reason, file, line },
      excused: !fault,
    };
  }
  const settled: Case = { id, outcome: tornDown && record.called ? 'passed' : 'not-run', contracts };
  if (!tornDown && (record.begun || record.called)) settled.running = true;
  return { settled, excused: false };
}

function outcomeOf({ retried }: CaseRecord, { outcome, phase }: Report): Outcome {
  if (retried) return 'retried';
  return outcome === 'failed' && (phase === 'setup' || phase === 'teardown') ? 'error' : outcome;
}

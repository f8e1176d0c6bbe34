import { listFilters } from '../runners/pytest/filters.ts';
import { applyReport, type CaseRecord, openRecord } from './case-record.ts';
import type { EventOf, TestEvent } from './events.ts';
import { ProblemList } from './problem-list.ts';
import { describe } from './problems.ts';
import { allowsSkip } from './skips.ts';
import type { Rules, RunMode } from './types.ts';

export interface Tally {
  started: boolean;
  collected: boolean;
  /** pytest's own exit status, if its session finished. */
  status: number | undefined;
  records: Map<string, CaseRecord>;
  excusedModules: string[];
  problems: ProblemList;
}

/** Folds the events into one record per case, and notes the problems that a single event shows. */
export function tallyEvents(rules: Rules, events: Iterable<TestEvent>, mode: RunMode): Tally {
  const tally: Tally = {
    started: false,
    collected: false,
    status: undefined,
    records: new Map(),
    excusedModules: [],
    problems: new ProblemList(),
  };
  for (const event of events) applyEvent(tally, event, rules, mode);
  return tally;
}

function applyEvent(tally: Tally, event: TestEvent, rules: Rules, mode: RunMode): void {
  const { records, problems } = tally;
  switch (event.type) {
    case 'start':
      if (tally.started) problems.add(describe.damaged('it holds two sessions'));
      tally.started = true;
      break;
    case 'case':
      if (records.has(event.id) || tally.collected) problems.add(describe.damaged(`${event.id} is listed again`));
      else records.set(event.id, openRecord(event));
      break;
    case 'deselected':
      if (!mode.filtered) problems.add(describe.deselected(event));
      break;
    case 'collector':
      if (isExcused(rules, event)) tally.excusedModules.push(event.id);
      else problems.add(describe.collector(event));
      break;
    case 'collected':
      tally.collected = true;
      if (event.count !== records.size) problems.add(describe.damaged(`${records.size} of ${event.count} cases`));
      if (event.optimized) problems.add(describe.optimized());
      for (const filter of forbiddenFilters(event, mode)) problems.add(describe.filter(filter));
      break;
    case 'report': {
      const record = records.get(event.id);
      if (record) applyReport(record, event, isExcused(rules, event));
      else problems.add(describe.stray(event));
      break;
    }
    case 'crash':
      problems.add(describe.crash(event.reason));
      break;
    case 'finish':
      tally.status ||= event.status;
      break;
    case 'unreadable':
      problems.add(describe.damaged(`cannot read ${JSON.stringify(event.text)}`));
      break;
    case 'blank':
      break;
  }
}

function isExcused(rules: Rules, event: EventOf<'report' | 'collector'>): boolean {
  return event.outcome === 'skipped' && allowsSkip(rules.allow_skips, event);
}

function forbiddenFilters(event: EventOf<'collected'>, mode: RunMode): Set<string> {
  if (mode.filtered) return new Set();
  // The suite's marker replaces a -m, and pytest knows better than we do which words are paths.
  const fromVariable = listFilters(event.addopts).flatMap(({ option }) => (option && option !== '-m' ? option : []));
  const filters = new Set([...event.filters, ...fromVariable]);
  if (mode.collectOnly) filters.delete('--collect-only');
  return filters;
}

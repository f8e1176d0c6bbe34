import { applyReport, type CaseRecord, openRecord } from './case-record.ts';
import type { EventOf, TestEvent } from './events.ts';
import { describe } from './problems.ts';
import type { Problem, Wording } from './types.ts';

/** The facts of one session, before any rule is applied. */
export interface Tally {
  wording: Wording;
  start: EventOf<'start'> | undefined;
  collected: EventOf<'collected'> | undefined;
  finished: boolean;
  /** The process's exit status if that is known and not 0, or else the one that the session recorded. */
  status: number | undefined;
  error: string | undefined;
  /** The argument that asked for no case to be run. */
  dry: string | undefined;
  filters: Set<string>;
  records: Map<string, CaseRecord>;
  deselected: EventOf<'deselected'>[];
  modules: EventOf<'collector'>[];
  /** What is wrong under any rules. */
  problems: Problem[];
}

export function tallyEvents(events: Iterable<TestEvent>, wording: Wording, exitCode?: number): Tally {
  const tally: Tally = {
    wording,
    start: undefined,
    collected: undefined,
    finished: false,
    status: exitCode,
    error: undefined,
    dry: undefined,
    filters: new Set(),
    records: new Map(),
    deselected: [],
    modules: [],
    problems: [],
  };
  for (const event of events) applyEvent(tally, event);
  return tally;
}

function applyEvent(tally: Tally, event: TestEvent): void {
  const { records, problems } = tally;
  switch (event.type) {
    case 'start':
      if (tally.start) problems.push(describe.damaged('it holds two sessions'));
      tally.start = event;
      break;
    case 'filter':
      tally.filters.add(event.argument);
      break;
    case 'dry':
      tally.dry ??= event.argument;
      break;
    case 'case':
      if (records.has(event.id) || tally.collected) problems.push(describe.damaged(`${event.id} is listed again`));
      else records.set(event.id, openRecord(event));
      break;
    case 'deselected':
      tally.deselected.push(event);
      break;
    case 'collector':
      tally.modules.push(event);
      break;
    case 'collected':
      tally.collected = event;
      if (event.count !== records.size) problems.push(describe.damaged(`${records.size} of ${event.count} cases`));
      break;
    case 'begin': {
      const record = records.get(event.id);
      if (record) record.begun = true;
      break;
    }
    case 'report': {
      const record = records.get(event.id);
      if (record) applyReport(record, event);
      else problems.push(describe.stray(event));
      break;
    }
    case 'error':
      tally.error ??= event.reason;
      break;
    case 'problem':
      problems.push(event.problem);
      break;
    case 'unreadable':
      problems.push(describe.damaged(`cannot read ${JSON.stringify(event.text)}`));
      break;
    case 'finish':
      tally.finished = true;
      tally.status ||= event.status;
      break;
  }
}

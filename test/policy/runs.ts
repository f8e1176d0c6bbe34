import type { EventOf, TestEvent } from '../../src/policy/events.ts';
import type { Rules, RunMode } from '../../src/policy/types.ts';

export const RULES: Rules = { name: 'db', policy: 'builtin', contracts: [], allow_skips: [] };
export const FULL: RunMode = { collectOnly: false, filtered: false };

type Report = EventOf<'report'>;

export function report(id: string, phase: Report['phase'], outcome: Report['outcome'], reason?: string): Report {
  return { type: 'report', id, phase, outcome, reason };
}

export function passing(id: string): Report[] {
  return [report(id, 'call', 'passed'), report(id, 'teardown', 'passed')];
}

export function skipping(id: string, reason: string): Report[] {
  return [report(id, 'setup', 'skipped', reason), report(id, 'teardown', 'passed')];
}

/** The events of a complete session. `cases` maps each id to its obligations. */
export function session(
  cases: Record<string, string[]>,
  results: TestEvent[] = Object.keys(cases).flatMap(passing),
  collected: Partial<EventOf<'collected'>> = {},
): TestEvent[] {
  const listed = Object.entries(cases).map(([id, contracts]): TestEvent => ({ type: 'case', id, contracts }));
  return [
    { type: 'start' },
    ...listed,
    { type: 'collected', count: listed.length, filters: [], addopts: [], optimized: false, ...collected },
    ...results,
    { type: 'finish', status: 0 },
  ];
}

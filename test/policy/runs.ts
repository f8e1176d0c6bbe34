import type { EventOf, TestEvent } from '../../src/policy/events.ts';
import { judge } from '../../src/policy/judge.ts';
import { tallyEvents } from '../../src/policy/tally.ts';
import type { Judgement, Rules, RunMode, Wording } from '../../src/policy/types.ts';

export const RULES: Rules = { name: 'db', policy: 'builtin', contracts: [], allow_skips: [] };
export const FULL: RunMode = { collectOnly: false, filtered: false };

/** Of no real framework, since the judge must need none. */
export const WORDING: Wording = {
  tool: 'tester',
  statusNames: { 2: 'interrupted' },
  fixes: { deselected: 'Select it.', filtered: 'Drop it.', missingObligation: (name) => `Prove ${name}.` },
};

/** The judgement of a suite that is one session. */
export function judgeOne(rules: Rules, events: Iterable<TestEvent>, exitCode: number, mode: RunMode): Judgement {
  return judge(rules, { sessions: [tallyEvents(events, WORDING, exitCode)], extent: 'whole', wording: WORDING }, mode);
}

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
): TestEvent[] {
  const listed = Object.entries(cases).map(([id, contracts]): TestEvent => ({ type: 'case', id, contracts }));
  return [
    { type: 'start' },
    ...listed,
    { type: 'collected', count: listed.length },
    ...results,
    { type: 'finish', status: 0 },
  ];
}

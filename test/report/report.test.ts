import { expect, test } from 'vitest';
import type { TestEvent } from '../../src/policy/events.ts';
import { groupByCause } from '../../src/report/causes.ts';
import { formatAnnotations, formatStepSummary } from '../../src/report/github.ts';
import { overallOf, type Receipt, type SuiteResult } from '../../src/report/receipt.ts';
import { formatSummary } from '../../src/report/summary.ts';
import { FULL, judgeOne, passing, RULES, report, session } from '../policy/runs.ts';

const suiteOf = (more: Partial<SuiteResult>): SuiteResult => ({
  name: 'db',
  label: 'db',
  python: '3.12',
  verdict: 'passed',
  exitCode: 0,
  artifacts: '/run/db',
  seconds: 1.5,
  steps: [],
  cases: [{ id: 'a', outcome: 'passed', contracts: [] }],
  obligations: [],
  allowedSkips: [],
  problems: [],
  differences: [],
  drift: [],
  artifactsLeftOut: 0,
  phases: [],
  reproduce: 'contract run db',
  ...more,
});

const receiptOf = (...suites: SuiteResult[]): Receipt => ({
  format: 1,
  ...overallOf(suites),
  project: { name: 'shop', directory: '/shop', profile: 'own' },
  suites,
  tree: 'a',
  head: 'b',
  engine: 'Docker',
  platform: 'linux/amd64',
  startedAt: '',
  seconds: 2,
  artifacts: '/run',
  phases: [],
});

const HOSTILE = suiteOf({
  verdict: 'failed',
  exitCode: 1,
  problems: [{ code: 'failed', message: '\u001b[2J<img src=x> | [a](b)\n::warning::100%', file: 'a,b.py', line: 3 }],
});

test('the worst suite decides, and no suite at all is not green', () => {
  const failed = { verdict: 'failed', exitCode: 1 } as const;
  expect(overallOf([suiteOf({}), failed])).toEqual(failed);
  expect(overallOf([failed, { verdict: 'error', exitCode: 2 }])).toEqual({ verdict: 'error', exitCode: 2 });
  expect(formatSummary(receiptOf(suiteOf({}), suiteOf(failed)), false)).toContain('1 of 2 suites failed in shop');
  expect(overallOf([]).verdict).toBe('error');
});

test('a green summary says aloud what was allowed to skip and what has drifted', () => {
  const cases = [
    { id: 'a', outcome: 'passed' as const, contracts: [] },
    { id: 'b', outcome: 'skipped' as const, contracts: [] },
  ];
  const summary = formatSummary(receiptOf(suiteOf({ cases, allowedSkips: ['b'], drift: ['db: go differs'] })), false);
  expect(summary).toContain('1 of 2 cases passed, 1 allowed to skip');
  expect(summary).toMatch(/db has drifted.*\n {2}db: go differs/);
  expect(summary).toMatch(/✓ db passed in shop \(\/shop\)\n$/);
});

test("a checkout's text stays text in the terminal, in annotations and in the step summary", () => {
  const receipt = receiptOf(HOSTILE);
  expect(formatSummary(receipt, false)).not.toContain('\u001b');
  expect(formatAnnotations(receipt, 'api')).toMatch(
    /^::error title=db failed,file=api\/a%2Cb.py,line=3::[^\n]*%0A::warning::100%25\n$/,
  );
  expect(formatStepSummary(receipt)).not.toMatch(/<img|\[a\]/);
});

/** A red suite as the judge gives it. */
function judged(cases: Record<string, string[]>, results: TestEvent[]): SuiteResult {
  return suiteOf({ ...judgeOne(RULES, session(cases, results), 0, FULL), exitCode: 1 });
}

test('each cause is shown once with its true count, and a rare one is not buried', () => {
  const ids = Array.from({ length: 40 }, (_, index) => `t${index}`);
  const results = [
    ...ids.map((id, index) => report(id, 'call', 'failed', `OSError: <Socket at 0x7f${index}> refused`)),
    report('rare', 'call', 'failed', 'KeyError: 1'),
  ];
  const summary = formatSummary(
    receiptOf(judged(Object.fromEntries([...ids, 'rare'].map((id) => [id, []])), results)),
    false,
  );
  expect(summary.match(/OSError/g)).toHaveLength(1);
  expect(summary).toContain('The same for 39 more: t1, t2, t3, …\n✗ db: rare failed: KeyError: 1\n');
});

test('causes from one line that differ only in values are alike', () => {
  const at = (line: number, reason: string) => ({ file: 'a.py', line, reason });
  const causes = [at(1, 'assert 1 == 2'), at(2, 'assert 5 == 6'), at(1, 'assert 3 == 4'), at(1, 'TypeError')];
  expect(groupByCause(causes).map((group) => group.length)).toEqual([2, 1, 1]);
});

test('a red suite whose cases all passed names its cause, and gives the line to paste once', () => {
  const skipped = (id: string): TestEvent => ({ type: 'collector', id, outcome: 'skipped', reason: 'no driver' });
  const suite = judged({ a: [] }, [...passing('a'), skipped('b.py'), skipped('c.py')]);
  const summary = formatSummary(receiptOf(suite), false);
  expect(summary).toContain('failed  1 of 1 case passed, but a module was skipped whole');
  expect(summary).toContain('b.py was skipped whole: no driver\n  The same for 1 more: c.py');
  expect(summary.match(/^ {2}allow_skips = \["no driver"\]$/gm)).toHaveLength(1);
});

test('a merged run names its base and how old that is', () => {
  const mergedWith = { ref: 'origin/main', commit: 'abcdef0123', committedAt: '2027-01-01T09:00:00Z' };
  const receipt = { ...receiptOf(suiteOf({ mergedWith }), suiteOf({ label: 'b' })), startedAt: '2027-01-04T12:00:00Z' };
  expect(formatSummary(receipt, false)).toContain('Merged with origin/main (abcdef0, 3 days old), for db\n');
});

import { expect, test } from 'vitest';
import { formatAnnotations, formatStepSummary } from '../../src/report/github.ts';
import { overallOf, type Receipt, type SuiteResult } from '../../src/report/receipt.ts';
import { formatSummary } from '../../src/report/summary.ts';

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

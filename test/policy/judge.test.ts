import { expect, test } from 'vitest';
import type { TestEvent } from '../../src/policy/events.ts';
import { MAX_PROBLEMS_PER_CODE } from '../../src/policy/problem-list.ts';
import { FULL, judgeOne, passing, RULES, report, session, skipping } from './runs.ts';

const codesOf = (...args: Parameters<typeof judgeOne>) => judgeOne(...args).problems.map(({ code }) => code);
const ID = 'tests/test_a.py::test_a';

test.each([
  ['error', [report(ID, 'setup', 'failed'), report(ID, 'teardown', 'passed')]],
  ['error', [report(ID, 'call', 'passed'), report(ID, 'teardown', 'failed')]],
  ['error', [report(ID, 'call', 'skipped'), report(ID, 'teardown', 'failed')]],
  ['failed', [report(ID, 'subtest', 'failed'), ...passing(ID)]],
  ['failed', [report(ID, 'call', 'failed'), ...passing(ID), report(ID, 'call', 'failed')]],
  ['retried', [report(ID, 'call', 'failed'), report(ID, 'teardown', 'passed'), ...passing(ID)]],
  ['retried', [report(ID, 'call', 'passed'), report(ID, 'teardown', 'failed'), ...passing(ID)]],
  ['skipped', [report(ID, 'subtest', 'skipped'), ...passing(ID)]],
  ['not-run', [report(ID, 'teardown', 'passed')]],
  ['not-run', [...passing(ID), report(ID, 'call', 'passed')]],
])('reports that make a case %s (%#)', (outcome, results) => {
  expect(judgeOne({ ...RULES, contracts: ['x'] }, session({ [ID]: ['x'] }, results), 0, FULL)).toMatchObject({
    verdict: 'failed',
    cases: [{ outcome }],
    obligations: [{ name: 'x', met: false }],
    problems: [{ code: outcome, file: 'tests/test_a.py' }],
  });
});

test('a problem names the case, the cause and the place', () => {
  const skip = { ...report(ID, 'setup', 'skipped', 'no server'), file: 'conftest.py', line: 7 };
  expect(judgeOne(RULES, session({ [ID]: [] }, [skip]), 0, FULL).problems).toMatchObject([
    { code: 'skipped', message: `${ID} was skipped: no server`, file: 'conftest.py', line: 7 },
  ]);
});

test('an allowed skip is counted, and leaves its obligation to the cases that passed', () => {
  const rules = { ...RULES, contracts: ['x'], allow_skips: ['no GPU'] };
  const results = [...passing('a'), ...skipping('b', 'no GPU')];
  expect(judgeOne(rules, session({ a: ['x'], b: ['x'] }, results), 0, FULL)).toMatchObject({
    verdict: 'passed',
    allowedSkips: ['b'],
    obligations: [{ name: 'x', met: true }],
  });
  expect(codesOf(rules, session({ a: [], b: ['x'] }, results), 0, FULL)).toEqual(['unmet-obligation']);
});

test('allowed skips alone are not a green', () => {
  const events = session({ a: [] }, skipping('a', 'no GPU'));
  expect(codesOf({ ...RULES, allow_skips: ['*'] }, events, 0, FULL)).toEqual(['nothing-passed']);
});

test('allow_skips does not excuse a collection error, whose cause is not buried under cases', () => {
  const events = session({ a: [], b: [] }, [{ type: 'collector', id: 'test_b.py', outcome: 'failed' }]);
  expect(codesOf({ ...RULES, allow_skips: ['*'] }, events, 2, FULL)).toEqual(['collection']);
});

test('a filtered run may miss obligations and deselect, but must select something', () => {
  const rules = { ...RULES, contracts: ['x'] };
  const mode = { ...FULL, filtered: true };
  const events = session({ a: [] }, [
    { type: 'filter', argument: '-k' },
    { type: 'deselected', id: 'b' },
    ...passing('a'),
  ]);
  expect(judgeOne(rules, events, 0, mode)).toMatchObject({ verdict: 'partial', obligations: [{ met: false }] });
  expect(codesOf(rules, events, 0, FULL)).toEqual(['filtered', 'deselected', 'missing-obligation']);
  expect(codesOf(rules, session({}), 5, mode)).toEqual(['nothing-selected']);
});

test("the session's own status counts even when a hook hid it", () => {
  const events = session({ a: [] }).with(-1, { type: 'finish', status: 2 });
  expect(judgeOne(RULES, events, 0, FULL).problems).toMatchObject([
    { message: expect.stringContaining('interrupted') },
  ]);
});

test('no events, or those of two sessions, are red', () => {
  expect(codesOf(RULES, [], 0, FULL)).toEqual(['no-events']);
  expect(codesOf(RULES, [...session({ a: [] }), { type: 'start' }], 0, FULL)).toEqual(['bad-events']);
});

test("only a project's own policy takes its obligations from the cases", () => {
  const events = session({ a: ['x', 'y'] });
  expect(judgeOne(RULES, events, 0, FULL).obligations).toEqual([]);
  expect(judgeOne({ ...RULES, policy: 'project' }, events, 0, FULL).obligations.map(({ name }) => name)).toEqual([
    'x',
    'y',
  ]);
});

test('50,000 skips give a short list that still shows the one failure', () => {
  const ids = Array.from({ length: 50_000 }, (_, index) => `test_a.py::test[${index}]`);
  const results: TestEvent[] = [...ids.flatMap((id) => skipping(id, 'no server')), report(ID, 'call', 'failed')];
  const cases = Object.fromEntries([...ids, ID].map((id) => [id, []]));
  const judgement = judgeOne(RULES, session(cases, results), 1, FULL);
  expect(judgement.cases).toHaveLength(50_001);
  expect(judgement.problems.slice(MAX_PROBLEMS_PER_CODE)).toMatchObject([
    { code: 'failed' },
    { code: 'skipped', message: 'and 49980 more "skipped" problems' },
  ]);
});

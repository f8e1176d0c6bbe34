import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import type { TestEvent } from '../../src/policy/events.ts';
import { type Evidence, judge } from '../../src/policy/judge.ts';
import { tallyEvents } from '../../src/policy/tally.ts';
import type { Rules } from '../../src/policy/types.ts';
import { FULL, passing, RULES, report, session, skipping, WORDING } from './runs.ts';

function judgeAll(rules: Partial<Rules>, runs: TestEvent[][], extent: Evidence['extent'] = 'whole') {
  const sessions = runs.map((events) => tallyEvents(events, WORDING));
  const judgement = judge({ ...RULES, ...rules }, { sessions, extent, wording: WORDING }, FULL);
  return { ...judgement, codes: judgement.problems.map(({ code }) => code) };
}

const xfailing = (id: string, reason: string) => [
  report(id, 'call', 'xfailed', reason),
  report(id, 'teardown', 'passed'),
];

test('obligations count across sessions, and are missed only at the end', () => {
  const rules = { contracts: ['x', 'y'] };
  expect(judgeAll(rules, [session({ a: ['x'] }), session({ b: ['y'] })]).verdict).toBe('passed');
  expect(judgeAll(rules, [session({ a: ['x'] })], 'partway').codes).toEqual([]);
  expect(judgeAll(rules, [session({ a: ['x'] })]).problems).toMatchObject([{ fix: 'Prove y.' }]);
  expect(judgeAll(rules, []).codes).toEqual(['missing-obligation', 'missing-obligation']);
  expect(judgeAll({}, []).verdict).toBe('passed');
});

test('a later session does not undo a failure, and no two cases get one id', () => {
  const failed = session({ a: [] }, [report('a', 'call', 'failed'), report('a', 'teardown', 'passed')]);
  const { codes, cases } = judgeAll({}, [failed, session({ a: [], 'a #2': [] }), session({ a: [] })]);
  expect(codes).toEqual(['failed']);
  expect(cases.map(({ id }) => id)).toEqual(['a', 'a #2', 'a #2 #2', 'a #3']);
});

test('each session must select something and end well, whatever the others did', () => {
  const green = session({ a: [] });
  expect(judgeAll({}, [green, session({})]).codes).toEqual(['nothing-selected']);
  expect(judgeAll({}, [green.slice(0, -1), green]).codes).toEqual(['unfinished']);
  expect(judgeAll({}, [green.with(-1, { type: 'finish', status: 1 }), green]).codes).toEqual(['exit-status']);
});

test('a list of cases is harmless beside a real run, and is not one', () => {
  const listing = session({ a: [] }, [{ type: 'dry', argument: '--list' }]);
  expect(judgeAll({}, [listing, session({ a: [] })])).toMatchObject({ verdict: 'passed', cases: [{ id: 'a' }] });
  expect(judgeAll({}, [listing]).codes).toEqual(['filtered']);
});

test('an allowed xfail proves nothing, and hides no failure', () => {
  const rules = { allow_xfails: ['bug*'], contracts: ['x'] };
  const results = [...passing('a'), ...xfailing('b', 'bug 7')];
  expect(judgeAll(rules, [session({ a: ['x'], b: [] }, results)])).toMatchObject({ codes: [], allowedSkips: ['b'] });
  expect(judgeAll(rules, [session({ a: [], b: ['x'] }, results)]).codes).toEqual(['unmet-obligation']);
  const leaking = [...results, report('b', 'teardown', 'failed')];
  expect(judgeAll(rules, [session({ a: ['x'], b: [] }, leaking)]).codes).toEqual(['error']);
});

test('the lines that are offered, once pasted, make the suite pass', () => {
  const odd = 'c["x\\y"-测试]';
  const results = [
    ...passing('ok'),
    ...['a', 'b'].flatMap((id) => skipping(id, 'no "server"')),
    ...skipping(odd, 'rare'),
    ...skipping('old', 'known'),
    ...xfailing('x', 'bug'),
  ];
  const events = session({ ok: [], a: [], b: [], [odd]: [], old: [], x: [] }, results);
  const { problems } = judgeAll({ allow_skips: ['known'] }, [events, events]);
  const pasted = parse([...new Set(problems.map(({ fix }) => fix?.split('\n')[1]))].join('\n'));

  expect(pasted).toEqual({ allow_skips: ['known', 'no "server"', odd], allow_xfails: ['x'] });
  expect(judgeAll(pasted, [events, events]).verdict).toBe('passed');
});

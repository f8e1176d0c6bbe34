import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TestEvent } from '../../src/policy/events.ts';
import { FULL, judgeOne, passing, RULES, report, session } from './runs.ts';

fc.configureGlobal({ seed: 20270102, numRuns: 200 });

const phase = fc.constantFrom('setup', 'call', 'subtest', 'teardown');
const badOutcome = fc.constantFrom('failed', 'skipped', 'xfailed', 'xpassed');

/** A run in which all passed, with the cases' reports interleaved as under xdist. */
const greenRun = fc
  .dictionary(
    fc.string().map((name) => `test_a.py::${name}`),
    fc.subarray(['x', 'y', 'z']),
    { minKeys: 1, maxKeys: 6 },
  )
  .chain((cases) => {
    const ids = Object.keys(cases);
    return fc.shuffledSubarray([...ids, ...ids], { minLength: ids.length * 2 }).map((order) => {
      const results = order.map((id, index) => passing(id)[order.indexOf(id) === index ? 0 : 1] as TestEvent);
      const rules = { ...RULES, contracts: [...new Set(Object.values(cases).flat())] };
      return { ids, rules, events: session(cases, results) };
    });
  });

const pick = <Item>(items: Item[], index: number) => items[index % items.length] as Item;
const insert = (events: TestEvent[], index: number, event: TestEvent) =>
  events.toSpliced(index % (events.length + 1), 0, event);

test('a run in which every case passed is green, in any order, from a one-shot iterator', () => {
  fc.assert(
    fc.property(greenRun, ({ ids, rules, events }) => {
      const judgement = judgeOne(rules, events.values(), 0, FULL);
      expect(judgement).toMatchObject({ verdict: 'passed', problems: [], allowedSkips: [] });
      expect(judgement.cases.map(({ id }) => id)).toEqual(ids);
      expect(judgement.obligations).toEqual(rules.contracts.map((name) => ({ name, met: true })));
    }),
  );
});

test('every event is needed', () => {
  fc.assert(
    fc.property(greenRun, fc.nat(), ({ rules, events }, index) => {
      expect(judgeOne(rules, events.toSpliced(index % events.length, 1), 0, FULL).verdict).toBe('failed');
    }),
  );
});

test('one bad report anywhere is red, with or without a filter, and names its case', () => {
  fc.assert(
    fc.property(greenRun, fc.nat(), phase, badOutcome, fc.boolean(), (run, index, when, outcome, filtered) => {
      const id = pick(run.ids, index);
      const events = insert(run.events, index, report(id, when, outcome));
      const { verdict, problems } = judgeOne(run.rules, events, 0, { ...FULL, filtered });
      expect(verdict).toBe('failed');
      expect(problems[0]?.message).toContain(id);
    }),
  );
});

test('allow_skips excuses nothing but skips', () => {
  const notSkipped = badOutcome.filter((outcome) => outcome !== 'skipped');
  fc.assert(
    fc.property(greenRun, fc.nat(), phase, notSkipped, ({ ids, rules, events }, index, when, outcome) => {
      const spoiled = insert(events, index, report(pick(ids, index), when, outcome));
      expect(judgeOne({ ...rules, allow_skips: ['*'] }, spoiled, 0, FULL).verdict).toBe('failed');
    }),
  );
});

test('no status but 0 is green, in any mode', () => {
  const mode = fc.record({ collectOnly: fc.boolean(), filtered: fc.boolean() });
  fc.assert(
    fc.property(greenRun, fc.integer({ min: -64, max: 255 }), mode, ({ rules, events }, status, chosen) => {
      expect(judgeOne(rules, events, status, chosen).verdict === 'failed').toBe(status !== 0);
    }),
  );
});

test('only a full run can be "passed"', () => {
  fc.assert(
    fc.property(greenRun, ({ rules, events }) => {
      expect(judgeOne(rules, events, 0, { ...FULL, filtered: true }).verdict).toBe('partial');
      expect(judgeOne(rules, events, 0, { ...FULL, collectOnly: true }).verdict).toBe('collected');
    }),
  );
});

test('whatever the reports, a green has a passed case behind each obligation, and a red has a problem', () => {
  const anyOutcome = fc.oneof({ arbitrary: fc.constant('passed' as const), weight: 8 }, badOutcome);
  const reports = fc.array(fc.tuple(fc.constantFrom('a', 'b'), phase, anyOutcome), { maxLength: 12, size: 'max' });
  const verdicts = new Set<string>();
  fc.assert(
    fc.property(reports, (tuples) => {
      const results = tuples.map((tuple) => report(...tuple));
      const rules = { ...RULES, contracts: ['x'], allow_skips: ['*'] };
      const { verdict, problems } = judgeOne(rules, session({ a: ['x'], b: [] }, results), 0, FULL);
      verdicts.add(verdict);
      expect(problems.length > 0).toBe(verdict === 'failed');
      if (verdict !== 'passed') return;
      expect(results).toEqual(expect.arrayContaining(passing('a')));
      expect(results.filter(({ id, outcome }) => id === 'a' && outcome !== 'passed')).toEqual([]);
    }),
    { numRuns: 2000 },
  );
  expect(verdicts).toEqual(new Set(['passed', 'failed']));
});

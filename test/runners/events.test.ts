import { expect, test } from 'vitest';
import { judge } from '../../src/policy/judge.ts';
import { DEFAULT_RUNNER, tallyRecords } from '../../src/runners/runners.ts';
import { readSessions } from '../../src/runners/sessions.ts';
import { FULL, passing, RULES, report, skipping } from '../policy/runs.ts';

/** What the plugin writes for these cases. */
function recordOf(ids: string[], results: object[], start: object = {}, collected: object = {}): string {
  return [
    { type: 'launch' },
    { type: 'start', options: [], isSuite: true, ...start },
    ...ids.map((id) => ({ type: 'case', id, contracts: [] })),
    { type: 'collected', count: ids.length, root: '/workspace', optimized: false, ...collected },
    ...results,
  ]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');
}

const FINISH = { type: 'finish', status: 0 };
const GREEN = [...passing('a'), FINISH];
const recordsOf = (...texts: string[]) => new Map(texts.map((text, at) => [`pytest-${at}`, Buffer.from(text)]));

function codesOf(text: string): string[] {
  const sessions = tallyRecords(recordsOf(text));
  const { problems } = judge(RULES, { sessions, extent: 'whole', wording: DEFAULT_RUNNER.wording }, FULL);
  return problems.map(({ code }) => code);
}

test('a record cut at any character is red', () => {
  const text = recordOf(['a'], GREEN).trimEnd();
  expect(codesOf(text)).toEqual([]);
  for (let length = 0; length < text.length; length++) expect(codesOf(text.slice(0, length))).not.toEqual([]);
});

test.each(['', 'null', '{}', '{"type":"problem"}', '\0'])('the line %j makes a record red', (line) => {
  expect(codesOf(`${line}\n${recordOf(['a'], GREEN)}`)).toEqual(['bad-events']);
});

test.each([
  [['-q', '-m', 'slow'], []],
  [['-o', 'python_functions=test_a'], ['filtered']],
  [['--ignore-glob=*_db.py'], ['filtered']],
])('PYTEST_ADDOPTS of %j', (addopts, codes) => {
  expect(codesOf(recordOf(['a'], GREEN, {}, { addopts, hasOwnMarker: true }))).toEqual(codes);
});

test("-k is a fault in a suite's own run, and a command's right", () => {
  expect(codesOf(recordOf(['a'], GREEN, { options: ['keyword'] }))).toEqual(['filtered']);
  expect(codesOf(recordOf(['a'], GREEN, { options: ['keyword'], isSuite: false }))).toEqual([]);
});

test('sessions are read without a policy', () => {
  const failure = { ...report('a', 'call', 'failed', 'boom'), file: 'a.py', line: 3 };
  const first = [...skipping('b', 'no GPU'), ...skipping('c', 'no GPU'), failure, FINISH];
  const second = [...passing('a'), report('d', 'call', 'xfailed', 'bug'), { type: 'begin', id: 'e' }];
  const records = recordsOf(
    recordOf(['a', 'b', 'c'], first),
    recordOf(['a', 'd', 'e', 'f'], second),
    recordOf(['listed'], [FINISH], { options: ['collectonly'], isSuite: false }),
    '{"type":"error","reason":"unrecognized arguments: -Z"}\n',
  );
  expect(readSessions(records)).toMatchObject({
    cases: [
      { id: 'a', outcome: 'failed', reason: 'boom', file: 'a.py', line: 3 },
      { id: 'b', outcome: 'skipped' },
      { id: 'c', outcome: 'skipped' },
      { id: 'a #2', outcome: 'passed' },
      { id: 'd', outcome: 'xfailed' },
      { id: 'e', outcome: 'not-run' },
      { id: 'f', outcome: 'not-run' },
    ],
    skips: [{ reason: 'no GPU', count: 2 }],
    xfails: [{ reason: 'bug', count: 1 }],
    running: ['e'],
    errors: ['pytest stopped: unrecognized arguments: -Z'],
    roots: ['/workspace'],
  });
});

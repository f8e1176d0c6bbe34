import { expect, test } from 'vitest';
import { type InvocationRequest, pytestInvocation } from '../../src/runners/pytest/invocation.ts';
import { FULL, RULES } from '../policy/runs.ts';

const commandOf = (request: Partial<InvocationRequest>) =>
  pytestInvocation({
    rules: RULES,
    paths: [],
    args: [],
    mode: FULL,
    records: '/e',
    junitFile: '/j',
    ...request,
  }).args.join('|');

test.each([
  [undefined, '-m|db'],
  ['db and not slow', '-m|db and not slow'],
])('the marker %s', (marker, selection) => {
  expect(commandOf({ rules: { ...RULES, marker } })).toBe(`${selection}|--junitxml=/j`);
});

test("without a marker, the project's own -m is left alone", () => {
  expect(commandOf({ rules: { ...RULES, marker: false } })).toBe('--junitxml=/j');
});

test('an open-ended option cannot swallow a path, and our JUnit file wins', () => {
  expect(commandOf({ paths: ['tests'], args: ['--junitxml=ci.xml', '--cov', '--'] })).toBe(
    '-m|db|tests|--junitxml=ci.xml|--cov|--junitxml=/j',
  );
});

test("a project's own option selects, unless the run is filtered", () => {
  const rules = { ...RULES, policy: 'project' as const };
  expect(commandOf({ rules, mode: { ...FULL, collectOnly: true } })).toBe(
    '--required-suite|db|--junitxml=/j|--collect-only',
  );
  expect(commandOf({ rules, args: ['-kx'], mode: { ...FULL, filtered: true } })).toBe('-m|db|-kx|--junitxml=/j');
});

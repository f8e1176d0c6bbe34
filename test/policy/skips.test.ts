import { expect, test } from 'vitest';
import { isAllowed } from '../../src/policy/skips.ts';
import { RULES } from './runs.ts';

const allowsSkip = (patterns: string[], skipped: { id: string; reason?: string }) =>
  isAllowed({ ...RULES, allow_skips: patterns }, { ...skipped, outcome: 'skipped' });

const skip = { id: 'tests/test_a.py::test_b[pg-1]', reason: 'needs a GPU (CUDA 12+)' };

test.each([
  ['tests/test_a.py::test_b[pg-1]', true],
  ['tests/*', true],
  ['*::test_b[*]', true],
  ['*GPU (CUDA 12+)', true],
  ['GPU', false],
  ['tests/test_a.py::test_b', false],
  ['*test_b[pg-?]', false],
  ['needs a gpu*', false],
  ['needs a GPU*GPU (CUDA 12+)', false],
])('%s: %s', (pattern, allowed) => {
  expect(allowsSkip([pattern], skip)).toBe(allowed);
});

test('a pattern that would make a regular expression backtrack for ever is answered', () => {
  expect(allowsSkip([`${'*a'.repeat(50)}*b`], { id: 'a'.repeat(10_000) })).toBe(false);
});

import { expect, test } from 'vitest';
import { conditionHolds, type ExpressionScope, fillData, fillText } from '../../src/workflows/syntax/evaluate.ts';

const contexts = { github: { head_ref: '${{ github.token }}', token: 'hidden' }, matrix: { n: 2 } };

test.each<[string | undefined, ExpressionScope['status'], boolean]>([
  [undefined, 'failure', false],
  ['matrix.n == 2', 'failure', false],
  ['${{ Failure() && matrix.n }}', 'failure', true],
  ['always()', 'skipped', true],
  ['success() || failure()', 'skipped', false],
  ['${{ matrix.n == 3 }} && true', 'success', true],
])('`if: %s` after %s is %s', (condition, status, holds) => {
  expect(conditionHolds(condition, { contexts, status })).toBe(holds);
});

test("a value's own text is never evaluated", () => {
  expect(fillText("${{ github.head_ref }} ${{ '}}' }}", { contexts })).toBe('${{ github.token }} }}');
});

test('a lone expression keeps its type, and a list in a list is spliced', () => {
  const value = { n: '${{ matrix.n }}', text: 'v${{ matrix.n }}', list: [0, "${{ fromJSON('[1,2]') }}", [3]] };
  expect(fillData(value, { contexts })).toEqual({ n: 2, text: 'v2', list: [0, 1, 2, [3]] });
});

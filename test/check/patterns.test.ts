import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileFilter } from '../../src/workflows/select/patterns.ts';

test.each<[string[], string[], string[]]>([
  [['*'], ['README.md', '.env'], ['docs/a.md']],
  [['*.jsx?'], ['page.js', 'page.jsx'], ['page.jsxx', 'page.j']],
  [['**.js'], ['a.js', 'src/js/app.js'], ['a.json']],
  [['docs/*'], ['docs/a.md'], ['docs/deep/a.md', 'docs']],
  [['docs/**/*.md'], ['docs/a.md', 'docs/a/b/c.md'], ['docs/a.txt', 'docsa.md']],
  [['**/docs/**'], ['docs/a', 'x/y/docs/a/b'], ['mydocs/a']],
  [['**/*src/**'], ['a/src/b', 'my-src/c/d'], ['source/a']],
  [['v[12].[0-9]+.[0-9]+'], ['v1.10.1', 'v2.0.0'], ['v3.0.0', 'v1..1', 'v1x1.1']],
  [['c\\+\\+/{a,b}(1)/文*'], ['c++/{a,b}(1)/文档'], ['c/a1/文档']],
  [['*.md', '!README.md'], ['a.md'], ['README.md']],
  [['*.md', '!README.md', 'README*'], ['README.md', 'README.doc'], ['a.txt']],
  [['!a', '**'], ['a'], []],
  [['docs', './src/**'], [], ['docs/a', 'src/a', 'Docs']],
])('%j takes %j and not %j', (patterns, taken, others) => {
  expect([...taken, ...others].filter(compileFilter(patterns))).toEqual(taken);
});

test('a pattern means what its regular expression does', () => {
  const forms = {
    a: 'a',
    'b?': 'b?',
    'a+': 'a+',
    '/': '/',
    '*b': '[^/]*b',
    '**a': '.*a',
    '**/': '(.*/)?',
    '[a-b]': '[ab]',
  };
  const pieces = fc.array(fc.constantFrom(...Object.entries(forms)), { maxLength: 5 });
  const names = fc.string({ unit: fc.constantFrom('a', 'b', '/'), maxLength: 6 });
  const agrees = fc.property(pieces, names, (chosen, name) => {
    const [pattern, source] = [0, 1].map((side) => chosen.map((pair) => pair[side]).join(''));
    return compileFilter([`${pattern}`])(name) === new RegExp(`^${source}$`).test(name);
  });
  fc.assert(agrees, { seed: 1, numRuns: 5000 });
});

test('a pattern that would keep a regular expression busy for years gets its answer', () => {
  expect(compileFilter([`${'**a'.repeat(40)}b`])('a'.repeat(200))).toBe(false);
});

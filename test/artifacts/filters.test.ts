import fc from 'fast-check';
import { expect, test } from 'vitest';
import { capping, type Filter, masking } from '../../src/artifacts/filters.ts';
import { replacementsOf } from '../../src/host/secrets.ts';
import type { Settings } from '../../src/host/settings.ts';

const maskingOf = (value: string) => masking(replacementsOf({} as Settings, { TOKEN: value }));

function inPieces(filter: Filter, content: Buffer, size: number): Buffer {
  const starts = Array.from({ length: Math.ceil(content.length / size) }, (_, index) => index * size);
  return Buffer.concat([...starts.map((start) => filter.pass(content.subarray(start, start + size))), filter.end()]);
}

test('a secret is masked wherever the output is cut, and other bytes stay as they are', () => {
  const around = (middle: string) => Buffer.concat([Buffer.from([0xff, 0]), Buffer.from(`a ${middle} s3c`)]);
  for (let size = 1; size < 30; size++)
    expect(inPieces(maskingOf('s3cr3t-密码'), around('s3cr3t-密码'), size)).toEqual(around('***'));
});

test.each([
  ['tok_0123456789abcdefghij', "'tok_01234567...abcdefghij'", "'***...***'"],
  ['a<b>&"c\'d', "a&lt;b&gt;&amp;&quot;c'd", '***'],
  ['back\\slash', 'back\\\\slash', '***'],
  ['first line\nsecond line', '+ first line\n+ second line', '+ ***\n+ ***'],
  ['false', 'false', 'false'],
])('the value %j, printed as %j, shows as %j', (value, printed, shown) => {
  expect(inPieces(maskingOf(value), Buffer.from(printed), 3).toString()).toBe(shown);
});

test('a cap keeps exactly the start and the end, and counts the rest', () => {
  const property = fc.property(fc.stringMatching(/^[a-z]{0,80}$/), fc.integer({ min: 1, max: 50 }), (text, size) => {
    const kept = inPieces(capping(10), Buffer.from(text), size).toString();
    const isCut = text.length > 20;
    expect(kept.replace(/\n?\[.*?\]\n/g, '')).toBe(isCut ? text.slice(0, 10) + text.slice(-10) : text);
    expect(kept.includes(`[${text.length - 20} bytes are left out.]`)).toBe(isCut);
  });
  fc.assert(property, { seed: 1 });
});

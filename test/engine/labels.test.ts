import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLabels, encodeLabels } from '../../src/engine/labels.ts';

test("any fact survives as a label that needs no quoting, beside other people's labels", () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (note) => {
    const labels = encodeLabels({ note });
    expect(Object.values(labels).join('')).not.toMatch(/[\s"'$\\=]/);
    expect(decodeLabels({ ...labels, maintainer: 'ada' })).toEqual({ note });
  });
  fc.assert(property, { seed: 1, examples: [['a "b"\n$c=100%41\\']] });
});

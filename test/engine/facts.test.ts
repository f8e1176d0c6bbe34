import fc from 'fast-check';
import { expect, test } from 'vitest';
import { factsOf, labelsOf } from '../../src/engine/facts.ts';

test("any fact survives as a label that needs no quoting, beside other people's labels", () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (note) => {
    const labels = labelsOf({ note });
    expect(Object.values(labels).join('')).not.toMatch(/[\s"'$\\=]/);
    expect(factsOf({ ...labels, maintainer: 'ada' })).toEqual({ note });
  });
  fc.assert(property, { seed: 1, examples: [['a "b"\n$c=100%41\\']] });
});

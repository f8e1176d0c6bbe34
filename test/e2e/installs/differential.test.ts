import { expect, test } from 'vitest';
import { KINDS } from '../../../scripts/differential/kinds.mjs';
import { roundsOf, withIndex } from '../../../scripts/differential/rounds.mjs';
import { temporaryFolder } from '../../support/repository.ts';

const ROUNDS = 2;

test('after random changes, a warm run equals a run in a new folder', { timeout: 900_000 }, async () => {
  const differences: unknown[] = [];
  await withIndex(temporaryFolder(), async (setup) => {
    for (const [seed, kind] of Object.keys(KINDS).entries())
      for await (const round of roundsOf(setup, kind, `${seed}`, ROUNDS)) differences.push(round.difference);
  });
  expect(differences).toEqual(Array(Object.keys(KINDS).length * ROUNDS).fill(undefined));
});

#!/usr/bin/env zx
// differential.mjs [ROUNDS] [SEED] [KIND...]: changes small projects at random, and fails if a warm run ever differs
// from a run of the same tree in a new folder. It needs Linux and the Docker CLI.
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';

await prepare();
const { scratchFolder } = await import('./lib/projects.mjs');
const { roundsOf, withIndex } = await import('./differential/rounds.mjs');

const ROUNDS_PER_PROJECT = 10;
// The quick kinds come up twice.
const TURNS = 'script requirements uv_build hatchling history setuptools go script uv_build requirements'.split(' ');

const [rounds = '500', seed = '1', ...named] = scriptArguments();
const kinds = named.length > 0 ? named : TURNS;
const totals = { rounds: 0, differences: 0, passed: 0, installed: 0 };
const start = Date.now();
// It ends after the current round, so that its images are removed.
let isStopping = false;
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => (isStopping = true));

await withIndex(scratchFolder(), async (setup) => {
  for (let project = 0; totals.rounds < Number(rounds) && !isStopping; project++) {
    const kind = kinds[project % kinds.length] ?? '';
    const count = Math.min(ROUNDS_PER_PROJECT, Number(rounds) - totals.rounds);
    // To repeat one project: differential.mjs 10 ITS_SEED ITS_KIND
    const ownSeed = `${Number(seed) + project}`;
    for await (const { change, verdict, installed, difference } of roundsOf(setup, kind, ownSeed, count)) {
      totals.rounds++;
      totals.passed += Number(verdict === 'passed');
      totals.installed += Number(installed);
      totals.differences += Number(Boolean(difference));
      const outcome = `${verdict}, ${installed ? 'installed again' : 'reused'}`;
      console.log(`${totals.rounds}/${rounds} ${kind} seed ${ownSeed}: ${change}: ${outcome}`);
      if (isStopping) break;
      if (difference) console.log(`DIFFERENCE\n${difference}`);
    }
  }
});
console.log({ ...totals, minutes: Math.round((Date.now() - start) / 60_000) });
process.exitCode = totals.differences > 0 ? 1 : 0;

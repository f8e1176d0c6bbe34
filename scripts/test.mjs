#!/usr/bin/env zx
// Lints, type-checks and runs every test. `--unit` leaves out what needs an engine; `--setup` may install and start one.
import path from 'node:path';
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';
import { root } from './lib/root.mjs';

await prepare();
const { execa } = await import('execa');
const args = scriptArguments();
const isUnitOnly = args.includes('--unit');
const contract = [process.execPath, path.join(root, 'bin', 'contract.cjs'), ...args.filter((arg) => arg === '--setup')];

const steps = [
  ['biome', 'ci', '--error-on-warnings', '.'],
  ['tsc'],
  ...(isUnitOnly ? [] : [[...contract, '--project', 'test/tooling', 'shell', 'lint', 'sh', 'test/tooling/lint.sh']]),
  ['vitest', 'run', ...(isUnitOnly ? ['--project', 'unit'] : [])],
];
for (const [program = '', ...words] of steps) {
  console.log(`\n$ ${[path.basename(program), ...words].join(' ')}`);
  const { failed } = await execa(program, words, {
    cwd: root,
    preferLocal: true,
    localDir: root,
    stdio: ['ignore', 'inherit', 'inherit'],
    reject: false,
  });
  if (failed) process.exit(1);
}

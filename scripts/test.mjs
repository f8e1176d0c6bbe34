#!/usr/bin/env zx
// Lints, type-checks and runs every test. `--unit` leaves out what needs an engine; `--setup` installs all that is missing.
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';
import { root } from './lib/root.mjs';

await prepare();
const { $ } = await import('./lib/zx.mjs');
const args = scriptArguments();
const setup = args.filter((arg) => arg === '--setup');
const run = $({ cwd: root, verbose: true, stdio: ['ignore', 'inherit', 'inherit'] });

try {
  if (args.includes('--unit')) {
    await run`biome ci --error-on-warnings .`;
    await run`tsc`;
    await run`vitest run --project unit`;
  } else {
    await (await import('./lib/test-servers.mjs')).requireTestServers(setup.length > 0);
    await run`node bin/contract.cjs lint --project test/tooling ${setup}`;
    await run`vitest run`;
  }
} catch (error) {
  // A command has already printed why it failed.
  if (!(error instanceof Error && 'exitCode' in error)) console.error(`${error}`);
  process.exit(1);
}

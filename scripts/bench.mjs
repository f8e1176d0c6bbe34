#!/usr/bin/env zx
// Prints the table of docs/performance.md, which also says what it needs. Name rows to run only those.
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';

await prepare();
(await import('./lib/zx.mjs')).$.quiet = true;
const [peers, check, edits, sizes, installs, headStarts, commands, firstRuns] = await Promise.all([
  import('./bench/peers.mjs'),
  import('./bench/check.mjs'),
  import('./bench/edits.mjs'),
  import('./bench/sizes.mjs'),
  import('./bench/installs.mjs'),
  import('./bench/head-starts.mjs'),
  import('./bench/commands.mjs'),
  import('./bench/first-runs.mjs'),
]);

/** @type {Record<string, () => Promise<void>>} */
const usual = {
  peers: peers.benchPeers,
  check: check.benchCheck,
  edits: edits.benchEdits,
  watch: edits.benchWatch,
  tree: sizes.benchLargeTree,
  pin: installs.benchPinChange,
  start: sizes.benchStart,
  memory: sizes.benchMemory,
  'large-file': sizes.benchLargeFile,
  commands: commands.benchCommands,
  disk: sizes.benchDisk,
  'head-starts': headStarts.benchHeadStarts,
};
const args = scriptArguments();
const withArguments = {
  'first-runs': () => firstRuns.benchFirstRuns(args.slice(1)),
  project: () => edits.benchProject(args.slice(1)),
};
const rows = { ...usual, ...withArguments };
const names = `${args[0]}` in withArguments ? args.slice(0, 1) : args.length > 0 ? args : Object.keys(usual);
const chosen = names.map((name) => new Map(Object.entries(rows)).get(name));
if (chosen.includes(undefined)) {
  console.error(`The rows are: ${Object.keys(rows).join(', ')}`);
  process.exit(2);
}

console.log('| Work | Measured | Target | |\n|---|---|---|---|');
for (const row of chosen) await row?.();

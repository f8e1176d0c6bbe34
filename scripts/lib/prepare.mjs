import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from './root.mjs';

// This file runs before anything is installed, so it uses only what Node has.

const ABANDONED_AFTER_MS = 5 * 60_000;

/** @param {string} file */
const timeOf = (file) => statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const isInstalled = () => timeOf('node_modules/.package-lock.json') >= timeOf('package-lock.json');

/** Installs the dependencies and builds the bundle, if they are missing or older than their sources. */
export async function prepare() {
  if (!isInstalled()) await install();
  const sources = readdirSync(path.join(root, 'src'), { recursive: true, encoding: 'utf8' }).map(
    (file) => `src/${file}`,
  );
  const built = timeOf('dist/cli.cjs');
  if (
    [...sources, 'package.json', 'package-lock.json', 'scripts/lib/bundle.mjs'].some((file) => timeOf(file) >= built)
  ) {
    await (await import('./bundle.mjs')).bundleCli();
  }
}

async function install() {
  // Two terminals may start in a fresh clone at once.
  const mutex = 'dist/installing';
  while (!mkdirSync(path.join(root, mutex), { recursive: true }) && Date.now() - timeOf(mutex) < ABANDONED_AFTER_MS)
    await sleep(200);
  // A listener keeps Ctrl-C from ending us before the mutex is removed.
  const survive = () => {};
  process.once('SIGINT', survive);
  if (!isInstalled()) {
    console.error("Installing contractbox's own dependencies");
    // On Windows npm is a batch file, which needs a shell. Standard output is kept for --json.
    spawnSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', {
      cwd: root,
      shell: true,
      stdio: ['ignore', 2, 2],
    });
  }
  process.off('SIGINT', survive);
  rmSync(path.join(root, mutex), { recursive: true, force: true });
  if (isInstalled()) return;
  console.error('✗ "npm ci" failed\n  If its registry is out of reach, name a mirror: npm config set registry URL');
  process.exit(3);
}

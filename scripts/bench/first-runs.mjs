import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contract, EXAMPLE, scratchFolder, write } from '../lib/projects.mjs';
import { root } from '../lib/root.mjs';
import { $ } from '../lib/zx.mjs';
import { race, report, SETTLE_MS, secondsOf } from './measure.mjs';

const PYTHON = '[python]\nversion = "3.12"\n';
const QUIET = 'env = { DO_NOT_TRACK = "1" }\n';

/**
 * `first-runs [DIR NEW_MODULE TEST_PATH]`, on each engine of BENCH_ENGINES. It empties their caches. DIR is a large
 * repository with a uv.lock.
 * @param {string[]} args
 */
export async function benchFirstRuns([repository, module = '', tests = '']) {
  let firstEngine;
  for (const address of process.env.BENCH_ENGINES?.split(',') ?? [process.env.DOCKER_HOST]) {
    if (address) process.env.DOCKER_HOST = address;
    const engine = (await $`docker info --format ${'Docker {{.ServerVersion}}, {{.Driver}}'}`).stdout.trim();

    await emptyCache();
    const toolkit = await cloneOf(root);
    const start = () => $({ cwd: toolkit, input: '' })`npx --yes zx scripts/contract.mjs seekdb --setup`;
    report(`${engine}: a fresh clone to green`, await secondsOf(start), 's', 45);

    await emptyCache();
    const cold = await secondsOf(() => contract(EXAMPLE, 'seekdb'));
    report(`${engine}: seekdb with no images`, cold, 's', firstEngine ? 1.25 * firstEngine : 30);
    firstEngine ??= cold;

    if (repository) await benchLargeProject(engine, path.resolve(repository), module, tests);
  }
}

/** @param {string} engine @param {string} repository @param {string} module @param {string} tests */
async function benchLargeProject(engine, repository, module, tests) {
  const plain = await plainInstallAndTest(repository, tests);
  const suite = `[suites.first]\nmarker = false\npaths = [${JSON.stringify(tests)}]\n${QUIET}`;
  const [first, second] = [await cloneOf(repository, PYTHON + suite), await cloneOf(repository, PYTHON + suite)];
  const timeIn = (/** @type {string} */ folder) => settle().then(() => secondsOf(() => contract(folder, 'first')));
  report(
    `${engine}: not installed; plain uv and pytest take ${plain.toFixed(1)} s`,
    await timeIn(first),
    's',
    2.5 * plain,
  );
  report(`${engine}: the same in a second clone`, await timeIn(second), 's', 1.5 * plain);
  const { warm } = await race({ warm: () => contract(first, 'first') });
  write(first, { [module]: 'VALUE = 1\n' });
  report(`${engine}: after adding a module; warm is ${warm.toFixed(1)} s`, await timeIn(first), 's', 2 * warm);
}

/** With an empty cache, timed inside a container that has only Python. @param {string} repository @param {string} tests */
async function plainInstallAndTest(repository, tests) {
  const bare = await cloneOf(repository, `${PYTHON}install = ["true"]\n[suites.bare]\nmarker = false\n${QUIET}`);
  const script = `export UV_PROJECT_ENVIRONMENT=/tmp/venv UV_CACHE_DIR=/tmp/cache UV_LINK_MODE=hardlink TIMEFORMAT=%R
    { time { uv sync --frozen && /tmp/venv/bin/pytest "$0"; } >/dev/null 2>&1; } 2>&1`;
  await settle();
  const { stdout } = await contract(bare, 'shell', 'bare', 'bash', '-c', script, tests);
  return Number(/^[\d.]+$/m.exec(stdout)?.[0]);
}

/** @param {string} repository @param {string} [config] */
async function cloneOf(repository, config) {
  const folder = scratchFolder();
  await $`git clone --quiet ${repository} ${folder}`;
  if (config) write(folder, { 'contracts.toml': config });
  return folder;
}

async function emptyCache() {
  await settle();
  /** @type {{ items: { kind: string, name: string }[], freed: string[] }} */
  const { items, freed } = JSON.parse((await contract(EXAMPLE, 'clean', '--json')).stdout);
  if (items.some(({ kind, name }) => kind === 'image' && !freed.includes(name)))
    throw new Error('an image is in use, so this run would not be cold');
  await settle();
}

/** What one contender left to be written must not slow the next. */
async function settle() {
  await sleep(3 * SETTLE_MS);
  await $`sync`;
}

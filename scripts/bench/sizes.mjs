import { truncateSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, contract, createProject, EXAMPLE, PYTHON, write } from '../lib/projects.mjs';
import { $ } from '../lib/zx.mjs';
import { edit } from './edits.mjs';
import { race, report, SETTLE_MS, secondsOf } from './measure.mjs';

export const TINY_TEST = 'tests/test_unit.py';
const TINY = {
  'contracts.toml': `${PYTHON}[suites.unit]\nmarker = false\npaths = ["tests"]\n`,
  [TINY_TEST]: 'def test_adds():\n    assert 1 + 1 == 2\n',
};

const filesOf = (/** @type {number} */ count, /** @type {string} */ folder) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`${folder}/${index % 500}/file-${index}.txt`, `${index}\n`]),
  );

export const createTiny = () => createProject(TINY);
export const createLarge = () => createProject({ ...TINY, ...filesOf(50_000, 'data'), '.gitignore': '.venv/\n' });

export async function benchLargeTree() {
  const [tiny, large] = [createTiny(), createLarge()];
  const ignored = filesOf(20_000, '.venv');
  write(large, ignored);
  for (const file of Object.keys(ignored)) truncateSync(path.join(large, file), 100_000);
  const times = await race({ tiny: () => contract(tiny, 'unit'), large: () => contract(large, 'unit') }, () =>
    [tiny, large].map((project) => edit(path.join(project, TINY_TEST))),
  );
  report(
    `50,000 files and 2 GB ignored, over a tiny project's ${times.tiny.toFixed(2)} s`,
    times.large - times.tiny,
    's',
    0.5,
  );
}

export async function benchStart() {
  await contract(EXAMPLE, 'all', '--allow-docker');
  const { help, list } = await race({ help: () => contract(EXAMPLE, '--help'), list: () => contract(EXAMPLE, 'list') });
  report('--help', help, 's', 0.15);
  report("list, with the example's suites warm", list, 's', 0.3);
}

export async function benchMemory() {
  const project = createProject(TINY);
  const suites = {
    '500 MB of output':
      'def test_loud():\n    for _ in range(500_000):\n        print("x" * 999)\n    assert True is not None\n',
    '50,000 cases':
      'import pytest\n@pytest.mark.parametrize("n", range(50_000))\ndef test_many(n):\n    assert n >= 0\n',
  };
  for (const [name, code] of Object.entries(suites)) {
    write(project, { [TINY_TEST]: code });
    report(`Our peak memory with ${name}`, await peakMemoryIn(project), 'MB', 250);
  }
}

export async function benchLargeFile() {
  const project = createProject(TINY);
  await contract(project, 'unit');
  await $`head -c 300000000 /dev/urandom >${path.join(project, 'large.bin')}`;
  // A file that was written this very moment is not kept for the next run.
  await sleep(3 * SETTLE_MS);
  let peak = 0;
  const first = await secondsOf(async () => (peak = await peakMemoryIn(project)));
  report(`The first run with an untracked file of 300 MB, in ${peak.toFixed(0)} MB of memory`, first, 's');
  report('The next run', (await race({ next: () => contract(project, 'unit') })).next, 's');
}

/** In MB. @param {string} cwd */
async function peakMemoryIn(cwd) {
  const printPeak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const { stderr } = await $({ cwd })`${process.execPath} --import ${printPeak} ${BIN} unit -- -s >/dev/null`;
  return Number(stderr) / 1024;
}

export async function benchDisk() {
  const project = createProject(TINY);
  const used = async () => JSON.parse((await contract(project, 'clean', '--dry-run', '--json')).stdout).bytes;
  const usedAfter = async (/** @type {number} */ cycles) => {
    for (let cycle = 0; cycle < cycles; cycle++) {
      edit(path.join(project, TINY_TEST));
      await contract(project, 'unit');
    }
    return used();
  };
  const half = await usedAfter(25);
  report('Disk growth from the 25th to the 50th edit and run', ((await usedAfter(25)) - half) / 1000, 'kB', 100);
}

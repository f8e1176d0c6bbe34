import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { contract, write } from '../lib/projects.mjs';
import { root } from '../lib/root.mjs';
import { $ } from '../lib/zx.mjs';
import { race, report } from './measure.mjs';
import { createLarge, createTiny } from './sizes.mjs';

const STEPS = [{ uses: 'actions/checkout@v4' }, { run: 'pip install -r requirements.txt' }, { run: 'pytest tests' }];
const WORKFLOW = { on: 'pull_request', jobs: { test: { 'runs-on': 'ubuntu-latest', steps: STEPS } } };
const COMMANDS = ['unit', 'check', 'check --list', 'list', 'drift', 'doctor', 'shell unit true', 'clean --dry-run'];

/** Each command and library function when all is warm, on a tiny project and on one of 50,000 files. */
export async function benchCommands() {
  await $({ cwd: root })`${process.execPath} scripts/build.mjs`;
  /** @type {typeof import('../../src/index.ts')} */
  const library = await import(pathToFileURL(path.join(root, 'dist/index.js')).href);
  /** @param {string} project @returns {Record<string, () => unknown>} */
  const contendersIn = (project) => ({
    ...Object.fromEntries(COMMANDS.map((line) => [line, () => contract(project, ...line.split(' '))])),
    'runSuites()': () => library.runSuites({ project, suites: ['unit'] }),
    'checkJobs()': () => library.checkJobs({ project }),
    'startEnvironment()': async () => (await library.startEnvironment({ project, suite: 'unit' })).stop(),
    'listSuites()': () => library.listSuites({ project }),
    'listJobs()': () => library.listJobs({ project }),
  });
  const timeIn = (/** @type {string} */ project) => {
    write(project, { '.github/workflows/ci.yml': JSON.stringify(WORKFLOW) });
    return race(contendersIn(project));
  };
  const [tiny, large] = [await timeIn(createTiny()), await timeIn(createLarge())];
  for (const [name, seconds] of Object.entries(large))
    report(`${name} with 50,000 files; ${tiny[name]?.toFixed(2)} s when tiny`, seconds, 's');
}

// Changes a project at random, and compares each warm run with a run of the same tree in a new folder.
import fs from 'node:fs';
import path from 'node:path';
import { BIN, write } from '../lib/projects.mjs';
import { $ } from '../lib/zx.mjs';
import { CHANGES, createRandom, git, writeFiles, writeLocks } from './changes.mjs';
import { serveIndex } from './index.mjs';
import { KINDS, LIBRARIES } from './kinds.mjs';
import { createTidier } from './tidy.mjs';

/** @typedef {{ status: number | null, verdict: string, lines: string[], installed: boolean, log: string }} Outcome */
/** @typedef {{ scratch: string, env: NodeJS.ProcessEnv, tidier: ReturnType<typeof createTidier> }} Setup */
/** @typedef {{ change: string, verdict: string, installed: boolean, difference: string | undefined }} Round */

const WEIGHTED_CHANGES = [...Object.keys(CHANGES), 'edit', 'edit', 'edit', 'add', 'lock'];
const BACKENDS = ['setuptools', 'hatchling', 'editables', 'uv_build'];

/** Gives `work` a package index and a cache of its own in `scratch`, and then removes what was made on the engine.
 * @template Result @param {string} scratch @param {(setup: Setup) => Promise<Result>} work */
export async function withIndex(scratch, work) {
  const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache'), CONTRACT_HOME: '', GITHUB_ACTIONS: '' };
  const tidier = createTidier(env.XDG_CACHE_HOME);
  const wheels = LIBRARIES.flat();
  const index = await serveIndex(wheels);
  try {
    wheels.push(...(await downloadBackends({ scratch, env, tidier })));
    return await work({ scratch, env: { ...env, ...index.env }, tidier });
  } finally {
    index.close();
    await tidier.removeAll();
  }
}

/** This also makes the shared images, which need the real index. @param {Setup} setup */
async function downloadBackends({ scratch, env }) {
  const folder = path.join(scratch, 'backends');
  const suite = `run = ["pip download --quiet ${BACKENDS.join(' ')}"]\nartifacts = ["*.whl"]`;
  write(folder, { 'contracts.toml': `[python]\nversion = "3.12"\n[suites.download]\n${suite}\n` });
  await $({ cwd: folder, env, quiet: true, input: '' })`git init && ${process.execPath} ${BIN} run download`;
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.whl'));
  return files.map((file) => {
    const [name = '', version = ''] = path.basename(file).split('-');
    return { name, version, file: path.basename(file), bytes: fs.readFileSync(path.join(folder, file)) };
  });
}

/** The rounds of one new project. The same seed gives the same changes.
 * @param {Setup} setup @param {string} kindName @param {string} seed @param {number} count @returns {AsyncGenerator<Round>} */
export async function* roundsOf(setup, kindName, seed, count) {
  const kind = KINDS[kindName];
  if (!kind) throw new Error(`there is no kind "${kindName}": choose from ${Object.keys(KINDS).join(', ')}`);
  const parent = fs.mkdtempSync(path.join(setup.scratch, `${kindName}-`));
  const project = { folder: path.join(parent, 'warm'), kind, random: createRandom(seed), versions: [] };
  const { folder, random } = project;
  writeFiles(folder, kind.files);
  writeLocks(project);
  git(project, 'init');
  CHANGES.commit?.(project);
  const first = await runIn(setup, folder);
  if (first.status !== 0) throw new Error(`the ${kindName} project does not pass unchanged:\n${first.log}`);

  // Each state keeps its copy, and what that gave when it was new.
  const states = [{ copy: copyOf(folder, path.join(parent, 'start')), fresh: first }];
  let isGreen = true;
  for (let round = 0; round < count; round++) {
    // Changes to a project that no longer installs would show little.
    /** @type {boolean} */
    const goesBack = round > 0 && random.below(8) < (isGreen ? 1 : 6);
    /** @type {(typeof states)[number] | undefined} */
    let state = goesBack ? random.pick(states.filter(({ fresh }) => isGreen || fresh.status === 0)) : undefined;
    if (state) copyOf(state.copy, folder);
    const change = state ? `switch back to ${path.basename(state.copy)}` : applyChange(project);
    const warm = await runIn(setup, folder);
    if (!state) {
      const copy = copyOf(folder, path.join(parent, `round-${round + 1}`));
      state = { copy, fresh: await setup.tidier.removingAfter(() => runIn(setup, copy)) };
      states.push(state);
    }
    isGreen = state.fresh.status === 0;
    yield { change, verdict: warm.verdict, installed: warm.installed, difference: compare(warm, state.fresh) };
  }
  await setup.tidier.removeAll();
  fs.rmSync(parent, { recursive: true });
}

/** @param {import('./changes.mjs').Project} project @returns {string} */
function applyChange(project) {
  const name = project.random.pick(WEIGHTED_CHANGES) ?? '';
  const subject = CHANGES[name]?.(project);
  return subject ? `${name} ${subject}` : applyChange(project);
}

/** @param {string} source @param {string} target */
function copyOf(source, target) {
  fs.rmSync(target, { recursive: true, force: true });
  fs.cpSync(source, target, { recursive: true, verbatimSymlinks: true });
  return target;
}

/** @param {Setup} setup @param {string} cwd @returns {Promise<Outcome>} */
async function runIn({ env }, cwd) {
  const options = { cwd, env, quiet: true, nothrow: true, input: '' };
  const { exitCode, stdout, stderr } = await $(options)`exec ${process.execPath} ${BIN} --json run files`;
  /** @type {import('../../src/index.ts').Receipt} */
  const { verdict, phases = [], suites = [] } = JSON.parse(stdout);
  const output = path.join(`${suites[0]?.artifacts}`, 'output.log');
  const printed = fs.existsSync(output) ? fs.readFileSync(output, 'utf8').split('\n') : [];
  // Our own line after each step has its time.
  const lines = printed.filter((line) => !/^[✓✗]/.test(line));
  fs.rmSync(path.join(cwd, '.contract'), { recursive: true, force: true });
  const installed = phases.some(({ title }) => /^(install|build) /.test(title));
  return { status: exitCode, verdict, lines: [...lines, JSON.stringify(suites[0]?.packages)], installed, log: stderr };
}

/** @param {Outcome} warm @param {Outcome} fresh */
function compare(warm, fresh) {
  if (warm.status !== fresh.status) {
    const describe = (/** @type {Outcome} */ { status, log }) => `ended with ${status}:\n${log.slice(-2000)}`;
    return `warm ${describe(warm)}\nfresh ${describe(fresh)}`;
  }
  const onlyIn = (/** @type {Outcome} */ { lines }, /** @type {Outcome} */ other, /** @type {string} */ label) =>
    lines.filter((line) => !other.lines.includes(line)).map((line) => `${label}: ${line}`);
  return [...onlyIn(warm, fresh, 'only warm'), ...onlyIn(fresh, warm, 'only fresh')].join('\n') || undefined;
}

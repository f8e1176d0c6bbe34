import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contract, createProject, EXAMPLE, scratchFolder } from '../lib/projects.mjs';
import { median, plainPytest, ROUNDS, race, report, SETTLE_MS, secondsOf } from './measure.mjs';
import { ONE_CASE } from './peers.mjs';

export const edit = (/** @type {string} */ file) => appendFileSync(file, `# ${Math.random()}\n`);

/** Each suite of the example after a one-file edit, against plain pytest. */
export async function benchEdits() {
  const project = scratchFolder();
  cpSync(EXAMPLE, project, { recursive: true, filter: (file) => path.basename(file) !== '.contract' });
  createProject({}, project);
  for (const suite of ['security', 'plugin_identity', 'compiled_cli', 'postgres', 'local_agent', 'seekdb']) {
    const [ours, plain] = await afterEdit(project, suite, 'notes/ranking.py', ['-m', suite]);
    report(`${suite} after an edit, over plain pytest's ${plain.toFixed(2)} s`, ours - plain, 's', 0.7);
  }
}

/** A large project of your own: `project DIR SUITE FILE_TO_EDIT PYTEST_ARGS...`. @param {string[]} args */
export async function benchProject([project = '', suite = '', file = '', ...pytestArgs]) {
  const original = readFileSync(path.join(project, file));
  const [ours, plain] = await afterEdit(project, suite, file, pytestArgs).finally(() =>
    writeFileSync(path.join(project, file), original),
  );
  report(
    `${suite} after an edit, over plain pytest's ${plain.toFixed(2)} s`,
    ours - plain,
    's',
    Math.max(1, plain / 10),
  );
}

export async function benchWatch() {
  const project = createProject(ONE_CASE);
  const plain = await plainPytest(project, 'db', []);
  const watch = contract(project, 'watch', 'db');
  const verdict = async () => {
    for (let output = ''; !output.includes('db passed in'); ) output += await once(watch.stdout, 'data');
  };
  await verdict();
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    await sleep(3 * SETTLE_MS);
    times.push(await secondsOf(() => Promise.all([verdict(), edit(path.join(project, 'test_db.py'))])));
  }
  watch.child?.kill('SIGINT');
  await watch.catch(() => {});
  report(
    `watch, from save to verdict, over plain pytest's ${plain.toFixed(2)} s`,
    median(times.slice(1)) - plain,
    's',
    0.25,
  );
}

/** @param {string} project @param {string} suite @param {string} file @param {string[]} pytestArgs @returns {Promise<[number, number]>} */
async function afterEdit(project, suite, file, pytestArgs) {
  const run = () => contract(project, suite, '--allow-docker', '--python', '3.12');
  const { ours } = await race({ ours: run }, () => edit(path.join(project, file)));
  return [ours, await plainPytest(project, suite, pytestArgs)];
}

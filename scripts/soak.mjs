#!/usr/bin/env zx
// soak.mjs [RUNS] [SEED]: mixed runs, four at a time, one in five killed. Fails on a wrong verdict or a leftover.
// It needs Linux and the Docker CLI, and an engine on which no other contract run is going.
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';

await prepare();
const { $, sleep } = await import('./lib/zx.mjs');
const { default: fc } = await import('fast-check');
const { BIN, contract, createProject, POSTGRES, PYTHON, write } = await import('./lib/projects.mjs');

const [runs = 200, seed = 1] = scriptArguments().map(Number);
const WORKERS = 4;
const MARK = `SOAK_${process.pid}`;

/** Bodies of one length, so that stale bytecode or a stale snapshot would give the other verdict. */
const BODIES = { passed: 'assert 1 == 1   ', failed: 'assert 1 == 2   ', skipped: 'pytest.skip("x")' };
const filesFor = (/** @type {keyof typeof BODIES} */ body, /** @type {number} */ install) => ({
  'contracts.toml': `${PYTHON}inputs = ["install.txt"]\n${POSTGRES}[suites.plain]\nnetwork = false\n[suites.db]\nservices = ["db"]
[suites.sibling]\ndocker = true\nenv = { IMAGE = "\${image}" }\n`,
  'install.txt': `${install}`,
  'test_soak.py': `import os, subprocess, tempfile, pg8000.native, pytest

@pytest.mark.plain
def test_plain():
    ${BODIES[body]}

@pytest.mark.db
def test_db():
    pg8000.native.Connection("postgres").run("create table only_once ()")
    ${BODIES[body]}

@pytest.mark.sibling
def test_sibling():
    subprocess.check_call(["docker", "run", "-d", "--label=${MARK}", "-v", tempfile.mkdtemp() + ":/a", os.environ["IMAGE"], "sleep", "600"])
    ${BODIES[body]}
`,
});

const step = fc.record({
  suite: fc.constantFrom('plain', 'db', 'sibling'),
  body: fc.constantFrom('passed', 'passed', 'failed', 'skipped'),
  isShared: fc.constantFrom(true, false, false),
  reinstalls: fc.constantFrom(true, ...Array(9).fill(false)),
  signal: fc.constantFrom('SIGKILL', 'SIGKILL', 'SIGINT'),
  killAfterMs: fc.integer({ min: 50, max: 1500 }),
});
const steps = fc.sample(fc.noBias(step), { seed, numRuns: runs }).entries();
const shared = createProject(filesFor('passed', 0));
/** @type {Record<string, number>} */
const tally = { right: 0, killed: 0, wrong: 0 };

async function work() {
  const own = createProject(filesFor('passed', 0));
  let install = 0;
  for (const [index, { suite, body, isShared, reinstalls, signal, killAfterMs }] of steps) {
    if (reinstalls) install++;
    if (!isShared) write(own, filesFor(body, install));
    const expected = isShared || body === 'passed' ? 0 : 1;
    const options = { cwd: isShared ? shared : own, env: { ...process.env, [MARK]: '1' }, nothrow: true, quiet: true };
    const run = $(options)`exec ${process.execPath} ${BIN} ${suite} --allow-docker`;
    const isVictim = index % 5 === 4;
    if (isVictim) void sleep(killAfterMs).then(() => run.child?.kill(signal));
    const { exitCode, stdall } = await run;
    const wasKilled = isVictim && (exitCode === null || exitCode === 130);
    const outcome = wasKilled ? 'killed' : exitCode === expected ? 'right' : 'wrong';
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    if (outcome === 'wrong') console.log(`Run ${index} of ${suite} exited ${exitCode}, not ${expected}:\n${stdall}`);
  }
}

const containers = (/** @type {string[]} */ ...flags) =>
  $`docker ps ${flags} -q -f name=cbox-; docker ps ${flags} -q -f label=${MARK}`.lines();

const start = performance.now();
await Promise.all(Array.from({ length: WORKERS }, work));
const seconds = Math.round((performance.now() - start) / 1000);
await sleep(5000);
const running = [...(await containers()), ...(await $`grep -ls ${MARK}= /proc/[0-9]*/environ`.nothrow().lines())];
await contract(shared, 'plain');
await sleep(2000);
const unswept = [...(await containers('-a')), ...(await $`docker volume ls -q -f name=cbox-`.lines())];

console.log({ runs, seed, seconds, ...tally, running, unswept });
process.exit(tally.wrong || running.length + unswept.length > 0 ? 1 : 0);

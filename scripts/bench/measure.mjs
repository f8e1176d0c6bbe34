import { setTimeout as sleep } from 'node:timers/promises';
import { contract } from '../lib/projects.mjs';

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);
// An engine goes on removing containers after its client has ended. That must not slow the next contender.
export const SETTLE_MS = 700;

/** @param {number[]} values */
export function median(values) {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** @param {() => unknown} work */
export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/**
 * Runs the contenders in turn, so that a slow moment of the machine hits them all, and returns each one's median.
 * The first round only warms up.
 * @template {string} Name
 * @param {Record<Name, () => unknown>} contenders
 * @param {() => unknown} before
 */
export async function race(contenders, before = () => {}) {
  const entries = Object.entries(contenders).map(([name, work]) => ({
    name,
    work: /** @type {() => unknown} */ (work),
    times: /** @type {number[]} */ ([]),
  }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { work, times } of entries) {
      await before();
      await sleep(SETTLE_MS);
      times.push(await secondsOf(work));
    }
  }
  return /** @type {Record<Name, number>} */ (
    Object.fromEntries(entries.map(({ name, times }) => [name, median(times.slice(1))]))
  );
}

/**
 * Plain pytest at its best: the same interpreter and packages, services up, caches warm, timed inside the container.
 * @param {string} project @param {string} suite @param {string[]} args
 */
export function plainPytest(project, suite, args) {
  return timeInside(project, suite, 'pytest "$@"', args);
}

/** @param {string} project @param {string} suite @param {string} script @param {string[]} args */
export async function timeInside(project, suite, script, args = []) {
  const loop = `TIMEFORMAT=%R; for _ in $(seq 0 ${ROUNDS}); do time { ${script}; } >/dev/null || exit; done 2>&1`;
  const { stdout } = await contract(project, '--allow-docker', 'shell', suite, 'bash', '-c', loop, 'bash', ...args);
  return median(
    stdout
      .split('\n')
      .filter((line) => /^[\d.]+$/.test(line))
      .slice(1)
      .map(Number),
  );
}

/** One line of the report. @param {string} work @param {number} value @param {string} unit @param {number} [target] */
export function report(work, value, unit, target) {
  const verdict =
    target === undefined ? '' : `at most ${Number(target.toFixed(2))} | ${value <= target ? 'met' : 'MISSED'}`;
  console.log(`| ${work} | ${value.toFixed(unit === 'MB' ? 0 : 2)} ${unit} | ${verdict || '|'} |`);
}

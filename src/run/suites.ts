import os from 'node:os';
import { finished } from 'node:stream/promises';
import pLimit from 'p-limit';
import { createFile } from '../artifacts/log-file.ts';
import { createRunFolder, createSuiteFolder } from '../artifacts/run-folder.ts';
import { tidyAfterRun } from '../cache/after-run.ts';
import { UsageError } from '../errors.ts';
import { secondsSince } from '../host/units.ts';
import { planSuites, type SuitePlan } from '../project/plan.ts';
import { overallOf, RECEIPT_FILE, type Receipt, type SuiteResult } from '../report/receipt.ts';
import { DEFAULT_RUNNER } from '../runners/runners.ts';
import { connect } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { inSession, type Overlay, type Session } from '../session/session.ts';
import { run } from './run.ts';
import type { Runnable } from './runnable.ts';
import { type SuiteOptions, suiteRunnable } from './suite.ts';

// Each suite may need gigabytes of the engine's memory.
const MAX_DEFAULT_JOBS = 4;

/** Runs suites that the checkout requires and the built-in profile lacks. */
export type RunMissing = (session: Session, runFolder: string, options: SuiteOptions) => Promise<SuiteResult[]>;

/** Provisions, runs and judges. It throws for wrong usage or configuration; all else is in the receipt. */
export function runSuites(options: SuiteOptions, overlay?: Overlay, runMissing?: RunMissing): Promise<Receipt> {
  const start = performance.now();
  return inSession(
    options,
    async (session) => {
      refuseFilter(options.pytestArgs ?? []);
      const { config, missingSuites } = session.project;
      const isNamed = (name: string) => options.suites.includes(name) || options.suites.includes('all');
      const missing = runMissing ? missingSuites.filter(isNamed) : [];
      const known = options.suites.filter((name) => !missing.includes(name));
      const plans = withoutUnfit(session, planSuites(config, known, options.python), options);
      if (options.suites.length === 0) throw new UsageError('usage', 'no suite was named');
      const mode = { collectOnly: options.collectOnly ?? false, filtered: false };
      const runnables = plans.map((plan) => suiteRunnable(session, plan, options, mode));
      const runFolder = createRunFolder(session);
      const results = await runAll(session, runnables, runFolder, options);
      if (runMissing && missing.length > 0) {
        results.push(...(await runMissing(session, runFolder, { ...options, suites: missing })));
      }
      const receipt = await writeReceipt(session, runFolder, results, start);
      await tidyAfterRun(session);
      return receipt;
    },
    overlay,
  );
}

/** Side by side, within `jobs`, starting in their order. */
export async function runAll(
  session: Session,
  runnables: Runnable[],
  runFolder: string,
  { jobs, output, onFailure }: Omit<SuiteOptions, 'suites'>,
): Promise<SuiteResult[]> {
  // Asked now, so that no question interrupts the output. A refusal becomes that suite's result.
  for (const { plan } of runnables) await requireDockerConsent(session, plan).catch(() => {});
  const limit = pLimit(widthOf({ jobs }));
  const shared = { output: runnables.length === 1 ? output : undefined, onFailure };
  return Promise.all(
    runnables.map((runnable) => {
      const folder = createSuiteFolder(runFolder, runnable.plan.label);
      return limit(() => run(session, runnable, { ...shared, folder }));
    }),
  );
}

/** How many run at once. */
export function widthOf({ jobs }: Pick<SuiteOptions, 'jobs'>): number {
  return jobs ?? Math.min(os.availableParallelism(), MAX_DEFAULT_JOBS);
}

/** `more` adds keys, or replaces them. */
export async function writeReceipt<More extends object>(
  session: Session,
  folder: string,
  suites: SuiteResult[],
  start: number,
  more = {} as More,
): Promise<Receipt & More> {
  const { name, directory, profile } = session.project;
  const snapshot = await session.snapshot.catch(() => undefined);
  // Connecting when no suite needed it could start an engine.
  const connected = suites.some(({ images }) => images) ? await connect(session) : undefined;
  const seconds = secondsSince(start);
  const receipt: Receipt & More = {
    format: 1,
    ...overallOf(suites),
    project: { name, directory, profile },
    tree: snapshot?.tree,
    head: snapshot?.head,
    engine: connected?.engine.description,
    platform: connected?.platform,
    startedAt: new Date(Date.now() - seconds * 1000).toISOString(),
    seconds,
    artifacts: folder,
    phases: [...session.phases],
    suites,
    ...more,
  };
  await finished(createFile(folder, RECEIPT_FILE).end(`${JSON.stringify(receipt, null, 2)}\n`));
  return receipt;
}

/** Options for pytest do not fit a command suite. `all` passes over one, unless that would leave nothing to run. */
function withoutUnfit(
  { emit }: Session,
  plans: SuitePlan[],
  { suites, collectOnly, pytestArgs }: SuiteOptions,
): SuitePlan[] {
  if (!collectOnly && !pytestArgs?.length) return plans;
  const unfit = new Set(plans.filter(({ name, suite }) => suite.run && !suites.includes(name)).map(({ name }) => name));
  const kept = plans.filter(({ name }) => !unfit.has(name));
  if (kept.length === 0) return plans;
  for (const name of unfit) {
    emit({
      type: 'notice',
      message: `"${name}" is left out: it runs its own commands, which take no options for pytest`,
    });
  }
  return kept;
}

function refuseFilter(args: string[]): void {
  const filter = DEFAULT_RUNNER.findFilter(args);
  if (filter === undefined) return;
  throw new UsageError('filter', `"${filter}" would run only part of the suite, and a part cannot earn its verdict`, {
    fix: 'To run some cases while you work: contract watch SUITE -- FILTER, or contract shell SUITE pytest FILTER',
  });
}

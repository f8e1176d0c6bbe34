import os from 'node:os';
import { finished } from 'node:stream/promises';
import pLimit from 'p-limit';
import { UsageError } from '../errors.ts';
import { findFilter } from '../policy/filters.ts';
import { planSuites } from '../project/plan.ts';
import { overallOf, RECEIPT_FILE, type Receipt, type SuiteResult } from '../report/receipt.ts';
import { requireDockerConsent } from './consent.ts';
import { createFile } from './log-file.ts';
import { createRunFolder, createSuiteFolder } from './run-folder.ts';
import { inSession, type Overlay, type Session } from './session.ts';
import { runSuite, type SuiteOptions } from './suite.ts';
import { secondsSince, workshopOf } from './workshop.ts';

// Each suite may need gigabytes of the engine's memory.
const MAX_DEFAULT_JOBS = 4;

/** Provisions, runs and judges. It throws for wrong usage or configuration; all else is in the receipt. */
export function runSuites(options: SuiteOptions, overlay?: Overlay): Promise<Receipt> {
  const start = performance.now();
  return inSession(
    options,
    async (session) => {
      refuseFilter(options.pytestArgs ?? []);
      const plans = planSuites(session.project.config, options.suites, options.python);
      if (plans.length === 0) throw new UsageError('usage', 'no suite was named');
      // Asked now, so that no question interrupts the output. A refusal becomes that suite's result.
      for (const plan of plans) await requireDockerConsent(session, plan).catch(() => {});
      const runFolder = createRunFolder(session);
      const limit = pLimit(options.jobs ?? Math.min(os.availableParallelism(), MAX_DEFAULT_JOBS));
      const mode = { collectOnly: options.collectOnly ?? false, filtered: false };
      const output = plans.length === 1 ? options.output : undefined;
      const jobs = plans.map((plan) => ({
        plan,
        options,
        mode,
        output,
        folder: createSuiteFolder(runFolder, plan.label),
      }));
      const suites = await Promise.all(jobs.map((job) => limit(() => runSuite(session, job))));
      const receipt = await writeReceipt(session, runFolder, suites, start);
      await trimAfterBuilding(session);
      return receipt;
    },
    overlay,
  );
}

export async function writeReceipt(
  session: Session,
  folder: string,
  suites: SuiteResult[],
  start: number,
): Promise<Receipt> {
  const { name, directory, profile } = session.project;
  const snapshot = await session.snapshot.catch(() => undefined);
  // Asking for a workshop that no suite needed could start an engine.
  const workshop = suites.some(({ images }) => images) ? await workshopOf(session) : undefined;
  const seconds = secondsSince(start);
  const receipt: Receipt = {
    ...{ format: 1, ...overallOf(suites), project: { name, directory, profile } },
    ...{
      tree: snapshot?.tree,
      head: snapshot?.head,
      engine: workshop?.engine.description,
      platform: workshop?.platform,
    },
    ...{ startedAt: new Date(Date.now() - seconds * 1000).toISOString(), seconds },
    ...{ artifacts: folder, phases: [...session.phases], suites },
  };
  await finished(createFile(folder, RECEIPT_FILE).end(`${JSON.stringify(receipt, null, 2)}\n`));
  return receipt;
}

/** The cache only grows when something was made, so a warm run never pays for this. */
export async function trimAfterBuilding(session: Session): Promise<void> {
  if (session.phases.length === 0 || session.signal.aborted) return;
  const { trimCache } = await import('../provision/cache.ts');
  await trimCache(await workshopOf(session)).catch(() => {});
}

function refuseFilter(args: string[]): void {
  const filter = findFilter(args);
  if (filter === undefined) return;
  throw new UsageError('filter', `"${filter}" would run only part of the suite, and a part cannot earn its verdict`, {
    fix: 'To run some cases while you work: contract watch SUITE -- FILTER, or contract shell SUITE pytest FILTER',
  });
}

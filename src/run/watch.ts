import { rm } from 'node:fs/promises';
import { Interrupted } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { findFilter } from '../policy/filters.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { Provisioned } from '../provision/suite.ts';
import type { Receipt } from '../report/receipt.ts';
import { explain } from './explain.ts';
import { planOne } from './interactive.ts';
import { createRunFolder, createSuiteFolder } from './run-folder.ts';
import { inSession, openSession, type Session } from './session.ts';
import { openStage, provisionFor, runSuite, type Stage, type SuiteJob, type SuiteOptions } from './suite.ts';
import { trimAfterBuilding, writeReceipt } from './suites.ts';
import { watchTree } from './watch-tree.ts';

export interface WatchOptions extends Omit<SuiteOptions, 'suites'> {
  suite: string;
  onReceipt(receipt: Receipt): void;
  /** For a state of the checkout that cannot be run, such as a half-edited contracts.toml. */
  onError(error: unknown): void;
}

/** A container with its services up and pytest imported, which has run nothing of the project yet. */
interface Standby {
  key: string;
  runFolder: string;
  job: SuiteJob;
  stage: Stage;
}

/** One state of the checkout: its run, then the standby that it leaves for the next. */
interface Round {
  tree: string;
  session: Session;
  /** Cancels the run if it is still going. */
  outdate(): void;
  standby: Promise<Standby | undefined>;
}

/** Runs the suite now and after each change, each time in a fresh container, until the signal aborts. */
export function watchSuite(options: WatchOptions): Promise<never> {
  return inSession(options, async (watching) => {
    planOne(watching, options.suite);
    let round: Round | undefined;
    watching.onClose(() => retire(round));
    const onChange = async () => {
      const start = performance.now();
      const cancel = new AbortController();
      const session = await openSession({ ...options, signal: AbortSignal.any([watching.signal, cancel.signal]) });
      try {
        const { tree } = await session.snapshot;
        if (tree === round?.tree) return await session.close();
        const plan = planOne(session, options.suite);
        round?.outdate();
        round = startRound({ session, tree, plan, options, cancel, start }, round);
      } catch (error) {
        const failure = explain(error, session);
        await session.close();
        throw failure;
      }
    };
    const onError = (error: unknown) => {
      // The verdict that is coming would be for files that no longer exist.
      round?.outdate();
      if (round) round.tree = '';
      options.onError(error);
    };
    await watchTree((await watching.snapshot).root, watching, onChange, onError);
    return new Promise<never>((_resolve, reject) => {
      if (watching.signal.aborted) reject(new Interrupted());
      watching.signal.addEventListener('abort', () => reject(new Interrupted()));
    });
  });
}

interface RoundRequest {
  session: Session;
  tree: string;
  plan: SuitePlan;
  options: WatchOptions;
  cancel: AbortController;
  start: number;
}

function startRound({ session, tree, plan, options, cancel, start }: RoundRequest, previous: Round | undefined): Round {
  let isRunning = true;
  const newJob = () => {
    const runFolder = createRunFolder(session);
    const mode = {
      collectOnly: options.collectOnly ?? false,
      filtered: findFilter(options.pytestArgs ?? []) !== undefined,
    };
    const job = {
      plan,
      options: { ...options, suites: [plan.name], command: ['watch', plan.name] },
      mode,
      output: options.output,
    };
    return { runFolder, job: { ...job, folder: createSuiteFolder(runFolder, plan.label) } };
  };
  const run = async () => {
    const [offered, ready] = await Promise.all([previous?.standby, provisionFor(session, plan).catch(() => undefined)]);
    const key = ready && keyOf(plan, ready[1]);
    const standby = offered?.key === key && !offered?.stage.environment.command.signal.aborted ? offered : undefined;
    if (previous && standby) previous.standby = Promise.resolve(undefined);
    session.signal.addEventListener('abort', () => standby?.stage.environment.stop());
    const { runFolder, job } = standby ?? newJob();
    const resume =
      standby && (async () => standby.stage.environment.sync(await session.snapshot).then(() => standby.stage));
    const result = await runSuite(session, job, resume);
    isRunning = false;
    if (session.signal.aborted) return discard(runFolder);
    options.onReceipt(await writeReceipt(session, runFolder, [result], start));
    if (!ready || !key) return undefined;
    await trimAfterBuilding(session);
    const next = newJob();
    // What keeps a standby from starting will be the next run's result.
    return openStage(...ready, next.job).then(
      (stage) => ({ ...next, key, stage }),
      () => discard(next.runFolder),
    );
  };
  const standby = run()
    .catch((error) => void (session.signal.aborted || options.onError(explain(error, session))))
    .finally(() => void retire(previous));
  return { tree, session, standby, outdate: () => isRunning && cancel.abort() };
}

async function retire(round: Round | undefined): Promise<void> {
  await round?.session.close();
  const unused = await round?.standby;
  if (unused) await discard(unused.runFolder);
}

/** The folder of a run that gave no verdict. */
async function discard(runFolder: string): Promise<undefined> {
  await rm(runFolder, { recursive: true, force: true }).catch(() => {});
}

function keyOf(plan: SuitePlan, { image, services, sources }: Provisioned): string {
  const roots = Object.values(sources).map((source) => source.kind === 'in-tree' && source.root);
  return digestOf(
    plan,
    image.id,
    Object.values(services).map(({ id }) => id),
    roots,
  );
}

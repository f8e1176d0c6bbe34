import { rm } from 'node:fs/promises';
import { createRunFolder, createSuiteFolder } from '../artifacts/run-folder.ts';
import { tidyAfterRun } from '../cache/after-run.ts';
import type { Environment } from '../environment/environment.ts';
import { Interrupted } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import type { Receipt } from '../report/receipt.ts';
import { openEnvironment } from '../run/open.ts';
import { run } from '../run/run.ts';
import type { Prepared, Runnable } from '../run/runnable.ts';
import type { SuiteOptions } from '../run/suite.ts';
import { writeReceipt } from '../run/suites.ts';
import { connect } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { explain } from '../session/explain.ts';
import { inSession, openSession, type Session } from '../session/session.ts';
import { findRunnable } from './find.ts';
import { watchTree } from './watch-tree.ts';

export interface WatchOptions extends Omit<SuiteOptions, 'suites'> {
  suite: string;
  onReceipt(receipt: Receipt): void;
  /** For a state of the checkout that cannot be run, such as a half-edited contracts.toml. */
  onError(error: unknown): void;
}

/** A container with its services up and its first step waiting, which has run nothing of the project yet. */
interface Standby {
  key: string;
  runFolder: string;
  folder: string;
  environment: Environment;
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
  return inSession({ ...options, forJobs: true }, async (watching) => {
    const suiteOptions = { ...options, suites: [options.suite], command: ['watch', options.suite] };
    await findRunnable(watching, suiteOptions);
    let round: Round | undefined;
    watching.onClose(() => retire(round));
    const onChange = async () => {
      const start = performance.now();
      const cancel = new AbortController();
      const session = await openSession({
        ...options,
        forJobs: true,
        signal: AbortSignal.any([watching.signal, cancel.signal]),
      });
      try {
        const { tree } = await session.snapshot;
        if (tree === round?.tree) return await session.close();
        const runnable = await findRunnable(session, suiteOptions);
        if (round) session.emit({ type: 'notice', message: `Files changed, so ${runnable.plan.label} runs again` });
        round?.outdate();
        round = startRound({ session, tree, runnable, options, cancel, start }, round);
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
  runnable: Runnable;
  options: WatchOptions;
  cancel: AbortController;
  start: number;
}

function startRound(
  { session, tree, runnable, options, cancel, start }: RoundRequest,
  previous: Round | undefined,
): Round {
  let isRunning = true;
  const newFolders = () => {
    const runFolder = createRunFolder(session);
    return { runFolder, folder: createSuiteFolder(runFolder, runnable.plan.label) };
  };
  const runRound = async () => {
    const preparing = requireDockerConsent(session, runnable.plan).then(async () =>
      runnable.prepare(await connect(session)),
    );
    const [offered, first] = await Promise.all([previous?.standby, preparing.catch(() => undefined)]);
    const standby =
      first && offered?.key === keyOf(first) && !offered?.environment.command.signal.aborted ? offered : undefined;
    if (previous && standby) previous.standby = Promise.resolve(undefined);
    session.signal.addEventListener('abort', () => standby?.environment.stop());
    const { runFolder, folder } = standby ?? newFolders();
    const resume =
      standby &&
      (async (ready: Prepared) =>
        standby.environment.sync(await ready.session.snapshot).then(() => standby.environment));
    const request = { folder, output: options.output, standby: resume };
    // A run prepares a second time when its unpinned dependencies have changed.
    let latest: Promise<Prepared> | undefined;
    const prepare: Runnable['prepare'] = (connected) => (latest = latest ? runnable.prepare(connected) : preparing);
    const result = await run(session, { ...runnable, prepare }, request);
    isRunning = false;
    if (session.signal.aborted) return discard(runFolder);
    options.onReceipt(await writeReceipt(session, runFolder, [result], start));
    const prepared = await latest?.catch(() => undefined);
    if (!prepared) return undefined;
    await tidyAfterRun(session);
    const next = newFolders();
    // What keeps a standby from starting will be the next run's result.
    return openEnvironment(prepared, next.folder).then(
      (environment) => ({ ...next, key: keyOf(prepared), environment }),
      () => discard(next.runFolder),
    );
  };
  const standby = runRound()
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

function keyOf({ plan, env, provisioned: { image, services, sources } }: Prepared): string {
  const roots = Object.values(sources).map((source) => source.kind === 'in-tree' && source.root);
  return digestOf(
    plan,
    env,
    image.id,
    Object.values(services).map(({ id }) => id),
    roots,
  );
}

import { setMaxListeners } from 'node:events';
import path from 'node:path';
import { Interrupted, UsageError } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { userFolders } from '../host/folders.ts';
import { currentHost, type Host } from '../host/host.ts';
import { createRedactor } from '../host/secrets.ts';
import { loadSettings, type Settings } from '../host/settings.ts';
import { findProject, findProjectOrRepository } from '../project/discover.ts';
import { repositoryPath } from '../project/paths.ts';
import { loadProject, type Project } from '../project/project.ts';
import type { Phase } from '../report/receipt.ts';
import { takeSnapshot } from '../snapshots/snapshot.ts';
import type { ProjectSnapshot } from '../snapshots/types.ts';
import { explain } from './explain.ts';
import type { RunEvent, SessionOptions } from './options.ts';
import { runPhase } from './phases.ts';

/** One state of one project, and all that was opened for it. */
export interface Session {
  options: SessionOptions;
  host: Host;
  settings: Settings;
  cacheFolder: string;
  project: Project;
  /** Keeps apart everything that a checkout's own code has touched. */
  projectId: string;
  /** Still being taken while the shared images are looked up. */
  snapshot: Promise<ProjectSnapshot>;
  /** Also aborts when the session closes, which ends any work that a failure left running. */
  signal: AbortSignal;
  /** The slow work that was needed. Empty in a warm run. */
  phases: Phase[];
  redact(text: string): string;
  emit(event: RunEvent): void;
  /** Reports slow work, with its time and output. */
  phase<Result>(title: string, work: (log: (line: string) => void) => Promise<Result>): Promise<Result>;
  /** Does the work of each key once. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
  /** Whether `once` has been given that key. */
  has(key: string): boolean;
  onClose(release: () => unknown): void;
  close(): Promise<void>;
}

/** What `contract pin` tries before it writes anything: new content for files, by their path in the repository. */
export type Overlay = Record<string, Buffer>;

export interface OpenOptions extends SessionOptions {
  /** What will run may be a workflow's job, so any Git repository is a project. */
  forJobs?: boolean | undefined;
}

export async function openSession(options: OpenOptions, overlay?: Overlay): Promise<Session> {
  if (options.platform && !/^linux\/(amd64|arm64)$/.test(options.platform)) {
    throw new UsageError('usage', `--platform ${options.platform}: expected linux/amd64 or linux/arm64`);
  }
  const host = options.host ?? currentHost();
  const settings = loadSettings(host);
  const cacheFolder = userFolders(host).cache;
  const { forJobs } = options;
  const find = forJobs ? findProjectOrRepository : findProject;
  const directory = find({ named: options.project, cwd: process.cwd(), chosen: settings.project });
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const interrupt = () => controller.abort(new Interrupted());
  options.signal?.addEventListener('abort', interrupt);
  if (options.signal?.aborted) interrupt();

  const exclude = [path.join(directory, '.contract'), ...(options.artifacts ? [path.resolve(options.artifacts)] : [])];
  const snapshot = takeSnapshot(directory, { host, cacheFolder, signal, ref: options.ref, exclude, overlay });
  // Whoever needs it hears of its failure.
  snapshot.catch(() => {});
  const releases: (() => unknown)[] = [async () => (await snapshot).dispose()];
  const close = async () => {
    options.signal?.removeEventListener('abort', interrupt);
    interrupt();
    // A failure to tidy up must not change a verdict; the next run sweeps.
    for (const release of releases.splice(0).reverse())
      await Promise.resolve()
        .then(release)
        .catch(() => {});
  };

  try {
    const readSnapshot = async (file: string) => {
      const taken = await snapshot;
      return taken.read(repositoryPath(taken.subfolder, file));
    };
    const readCommitted = options.ref !== undefined || overlay ? readSnapshot : undefined;
    const project = await loadProject(directory, { readCommitted, forJobs });
    const started = new Map<string, Promise<unknown>>();
    const session: Session = {
      options,
      host,
      settings,
      cacheFolder,
      project,
      projectId: digestOf(project.directory),
      snapshot,
      signal,
      close,
      phases: [],
      redact: createRedactor(settings, options.env),
      emit: (event) => options.onEvent?.(event),
      phase: (title, work) => runPhase(session, title, work),
      once: <Result>(key: string, work: () => Promise<Result>) => {
        if (!started.has(key)) started.set(key, work());
        return started.get(key) as Promise<Result>;
      },
      has: (key) => started.has(key),
      onClose: (release) => void releases.push(release),
    };
    return session;
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs `work` in a session, and gives any failure a message and an exit status. */
export async function inSession<Result>(
  options: OpenOptions,
  work: (session: Session) => Promise<Result>,
  overlay?: Overlay,
): Promise<Result> {
  const session = await openSession(options, overlay);
  try {
    return await work(session);
  } catch (error) {
    throw explain(error, session);
  } finally {
    await session.close();
  }
}

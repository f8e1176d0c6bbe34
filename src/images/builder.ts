import { PassThrough, type Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { markUsed } from '../cache/usage.ts';
import { type Container, startLeader } from '../engine/container.ts';
import { execOrThrow } from '../engine/exec-or-throw.ts';
import type { Image } from '../engine/images.ts';
import { CACHE_VOLUME_PREFIX } from '../engine/names.ts';
import { ensureVolume } from '../engine/volumes.ts';
import { RESULTS, SCRIPTS, USER } from '../host/container-paths.ts';
import { Tail } from '../host/tail.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { CERTIFICATE_ENV } from '../session/network.ts';
import type { Snapshot } from '../snapshots/types.ts';
import { packScripts } from './scripts.ts';

export interface BuilderSpec {
  title: string;
  from: Image;
  downloads: 'none' | 'shared';
  /** The cache at /cache. Only the project's may be given to a checkout's code; `wheels` is shared by all projects. */
  cache?: 'project' | 'wheels';
}

export interface StepOptions {
  user?: string;
  cwd?: string;
  env?: Record<string, string>;
  input?: Readable | Buffer;
  stdout?: Writable;
}

/** A container in which an image is made. */
export interface Builder {
  container: Container;
  /** The variables of every command. */
  env: Record<string, string>;
  log(line: string): void;
  /** Throws with the command's last lines if it fails. */
  run(command: string[], options?: StepOptions): Promise<void>;
  capture(command: string[], options?: StepOptions): Promise<string>;
  /** Reads and removes a result that a recipe left. */
  take(name: string): Promise<string>;
  checkOut(snapshot: Snapshot, folder: string, base?: string): Promise<void>;
}

/** The cache is on another file system. `withDownloads` tells a command where it is. */
export const CACHE_ENV = { UV_LINK_MODE: 'copy' };

export async function withBuilder<Result>(
  session: ConnectedSession,
  spec: BuilderSpec,
  log: (line: string) => void,
  work: (builder: Builder) => Promise<Result>,
): Promise<Result> {
  const access = spec.downloads === 'none' ? undefined : await session.network();
  const container = await startLeader(session.engine, {
    image: spec.from.id,
    platform: session.platform,
    network: Boolean(access),
    hosts: access?.hosts,
    mounts: spec.cache ? { '/cache': await cacheVolume(session, spec.cache) } : {},
  });
  try {
    const env = { CI: 'true', ...CERTIFICATE_ENV, ...CACHE_ENV, ...access?.env };
    const builder = createBuilder(container, spec.title, env, log, session.signal);
    const unpack = `mkdir -p ${SCRIPTS} && tar --extract --no-same-owner --directory ${SCRIPTS}`;
    await builder.run(['sh', '-c', unpack], { input: await packScripts(session.certificates) });
    return await work(builder);
  } finally {
    container.release();
  }
}

export async function cacheVolume(
  { engine, cacheFolder, projectId }: ConnectedSession,
  cache: BuilderSpec['cache'] = 'project',
): Promise<string> {
  const name = CACHE_VOLUME_PREFIX + (cache === 'project' ? projectId : cache);
  markUsed(cacheFolder, name);
  await ensureVolume(engine, name);
  return name;
}

function createBuilder(
  container: Container,
  title: string,
  commonEnv: Record<string, string>,
  log: (line: string) => void,
  signal: AbortSignal,
): Builder {
  const run: Builder['run'] = (command, { env, ...options } = {}) =>
    execOrThrow(
      container,
      command,
      { ...options, env: { ...commonEnv, ...env }, signal },
      { code: 'provision', what: title, tail: new Tail(log) },
    );
  const capture: Builder['capture'] = async (command, options) => {
    const stdout = new PassThrough();
    const [output] = await Promise.all([
      text(stdout),
      run(command, { ...options, stdout }).finally(() => stdout.end()),
    ]);
    return output.trim();
  };
  return {
    container,
    env: commonEnv,
    log,
    run,
    capture,
    take: (name) => capture(['sh', '-c', 'head -c 50000000 "$0" && rm "$0"', `${RESULTS}/${name}`], { user: USER }),
    checkOut: async (snapshot, folder, base) => {
      const input = (await snapshot.transfer(base))?.open();
      if (input) await run(['sh', `${SCRIPTS}/checkout.sh`, folder, '--backdate'], { user: USER, input });
    },
  };
}

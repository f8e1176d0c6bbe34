import type { Duplex, Writable } from 'node:stream';
import type Docker from 'dockerode';
import { messageOf } from '../errors.ts';
import { ownedName } from '../host/owner.ts';
import { splitFrames } from './containers/frames.ts';
import { PRINT_LIMITS, readLimits } from './containers/open-files.ts';
import { endWithProcess } from './containers/stream-end.ts';
import { runLifecycle } from './containers/testcontainers.ts';
import { type Engine, hasStatus } from './engine.ts';
import { LABEL, NAME_PREFIX } from './names.ts';

export type ContainerHandle = Docker.Container;

export interface Container {
  engine: Engine;
  handle: ContainerHandle;
  /** Settles when its first process has ended, or the engine is gone. */
  ended: Promise<void>;
  /** Lets go of it. The engine then ends and removes it, with every service that joined it. */
  release(): void;
}

interface CommonSpec {
  image: string;
  platform: string;
}

export interface LeaderSpec extends CommonSpec {
  network: boolean;
  /** Volume names or paths on the engine's machine, by the path at which they appear. */
  mounts?: Record<string, string>;
  hosts?: Record<string, string>;
  /** Never a secret: the engine stores it. */
  env?: Record<string, string> | undefined;
  memory?: number | undefined;
  /** A shell command that runs once we are gone, however we went. */
  cleanup?: string | undefined;
}

export interface ServiceSpec extends CommonSpec {
  leader: Container;
  user?: string;
  command: string[] | undefined;
  env: Record<string, string>;
  log: Writable;
  /** Resolves when the service can be used. If it rejects, the container is removed. */
  waitUntilReady(service: Container): Promise<void>;
}

const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'ftp_proxy'].flatMap((name) => [name, name.toUpperCase()]);
const SHARED_MEMORY_BYTES = 2 * 2 ** 30;
// Docker before 26 turns ::1 off unless the container's network has IPv6.
const NO_IPV6_LOOPBACK = 'net.ipv6.conf.lo.disable_ipv6';

const join = (entries: Record<string, string> = {}, separator: string) =>
  Object.entries(entries).map((pair) => pair.join(separator));

/** A container that lives as long as our connection to its input, so that even `kill -9` ends it. */
export async function startLeader(engine: Engine, spec: LeaderSpec): Promise<Container> {
  const options: Docker.ContainerCreateOptions = {
    // As process 1, the shell also reaps what the tests orphan.
    Cmd: ['sh', '-c', `${PRINT_LIMITS}; cat >/dev/null; ${spec.cleanup ?? ':'}; exit`],
    Entrypoint: [''],
    User: '0',
    // Podman may copy its own proxy into a container, from where a password would reach every image made of it.
    Env: [...(engine.isPodman ? PROXY_VARIABLES.map((name) => `${name}=`) : []), ...join(spec.env, '=')],
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      NetworkMode: spec.network ? 'bridge' : 'none',
      Binds: Object.entries(spec.mounts ?? {}).map(([target, source]) => `${source}:${target}`),
      ExtraHosts: join(spec.hosts, ':'),
      Memory: spec.memory,
      MemorySwap: spec.memory,
    },
  };
  const limits = readLimits();
  const withIpv6 = { ...options, HostConfig: { ...options.HostConfig, Sysctls: { [NO_IPV6_LOOPBACK]: '0' } } };
  const leader = await launch(engine, spec, withIpv6, limits.output).catch((error: unknown) => {
    // A kernel without IPv6 has no such setting.
    if (!messageOf(error).includes('disable_ipv6')) throw error;
    return launch(engine, spec, options, limits.output);
  });
  limits.applyTo(leader.handle, leader.ended);
  return leader;
}

/** A container in the leader's network, so it is on localhost, and among its processes, so it dies with it. */
export function startService(engine: Engine, spec: ServiceSpec): Promise<Container> {
  const leader = `container:${spec.leader.handle.id}`;
  const options: Docker.ContainerCreateOptions = {
    Cmd: spec.command,
    User: spec.user,
    Env: join(spec.env, '='),
    HostConfig: { NetworkMode: leader, PidMode: leader },
  };
  return launch(engine, spec, options, spec.log, spec.waitUntilReady);
}

export function isRunning({ handle }: Container): Promise<boolean> {
  return handle.inspect().then(
    ({ State }) => State.Running,
    () => false,
  );
}

async function launch(
  engine: Engine,
  { image, platform }: CommonSpec,
  { HostConfig, ...options }: Docker.ContainerCreateOptions,
  log: Writable,
  waitUntilReady?: (container: Container) => Promise<void>,
): Promise<Container> {
  // We read the output as it comes, so the engine need not store it.
  const LogConfig = { Type: 'none', Config: {} };
  const all = {
    ...options,
    Image: image,
    platform,
    name: ownedName(NAME_PREFIX),
    Labels: { [LABEL]: '' },
    HostConfig: { ...HostConfig, AutoRemove: true, ShmSize: SHARED_MEMORY_BYTES, LogConfig },
  };
  let container: Container | undefined;
  const created = async (id: string) => {
    container = await attach(engine, id, Boolean(options.OpenStdin), log);
  };
  try {
    await runLifecycle(engine.docker, all, {
      created,
      waitUntilReady: async () => waitUntilReady?.(container as Container),
    });
    return container as Container;
  } catch (error) {
    container?.release();
    await container?.handle.remove({ force: true, v: true }).catch(() => {});
    throw error;
  }
}

async function attach(engine: Engine, id: string, stdin: boolean, log: Writable): Promise<Container> {
  const handle = engine.docker.getContainer(id);
  const socket = (await handle.attach({ stream: true, hijack: true, stdin, stdout: true, stderr: true })) as Duplex;
  void endWithProcess(socket, () =>
    handle.inspect().then(
      ({ State }) => !['exited', 'stopped', 'dead'].includes(State.Status),
      (error) => !hasStatus(error, 404),
    ),
  );
  return { engine, handle, ended: splitFrames(socket, log, log).catch(() => {}), release: () => socket.destroy() };
}

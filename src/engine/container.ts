import './hidden-logins.ts';
import { type Duplex, Writable } from 'node:stream';
import type Docker from 'dockerode';
import type { ContainerRuntimeClient, WaitStrategy } from 'testcontainers';
import { DockerContainerClient } from 'testcontainers/build/container-runtime/clients/container/docker-container-client.js';
import { GenericContainer } from 'testcontainers/build/generic-container/generic-container.js';
import { AbstractWaitStrategy } from 'testcontainers/build/wait-strategies/wait-strategy.js';
import { ownedName } from '../host/owner.ts';
import type { Engine } from './engine.ts';
import { splitFrames } from './frames.ts';
import { revealLogins } from './hidden-logins.ts';
import { LABEL, NAME_PREFIX } from './names.ts';

revealLogins();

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

/** A container that lives as long as our connection to its input, so that even `kill -9` ends it. */
export function startLeader(engine: Engine, spec: LeaderSpec): Promise<Container> {
  const join = (entries: Record<string, string> = {}) => Object.entries(entries).map((pair) => pair.join(':'));
  const options: Docker.ContainerCreateOptions = {
    // As process 1, the shell also reaps what the tests orphan.
    Cmd: ['sh', '-c', `cat >/dev/null; ${spec.cleanup ?? ':'}; exit`],
    Entrypoint: [''],
    User: '0',
    // Podman may copy its own proxy into a container, from where a password would reach every image made of it.
    Env: engine.isPodman ? PROXY_VARIABLES.map((name) => `${name}=`) : undefined,
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      NetworkMode: spec.network ? 'bridge' : 'none',
      Binds: Object.entries(spec.mounts ?? {}).map(([target, source]) => `${source}:${target}`),
      ExtraHosts: join(spec.hosts),
      Memory: spec.memory,
      MemorySwap: spec.memory,
    },
  };
  const ignored = new Writable({ write: (_chunk, _encoding, done) => done() });
  return new AttachedContainer(engine, spec, options, ignored, async () => {}).launch();
}

/** A container in the leader's network, so it is on localhost, and among its processes, so it dies with it. */
export function startService(engine: Engine, spec: ServiceSpec): Promise<Container> {
  const leader = `container:${spec.leader.handle.id}`;
  const options: Docker.ContainerCreateOptions = {
    Cmd: spec.command,
    User: spec.user,
    Env: Object.entries(spec.env).map((pair) => pair.join('=')),
    HostConfig: { NetworkMode: leader, PidMode: leader },
  };
  return new AttachedContainer(engine, spec, options, spec.log, spec.waitUntilReady).launch();
}

export function isRunning({ handle }: Container): Promise<boolean> {
  return handle.inspect().then(
    ({ State }) => State.Running,
    () => false,
  );
}

/** Testcontainers' lifecycle without Ryuk, which would need a registry. */
class AttachedContainer extends GenericContainer {
  readonly #engine: Engine;
  readonly #log: Writable;
  #container: Container | undefined;

  constructor(
    engine: Engine,
    { image, platform }: CommonSpec,
    { HostConfig, ...options }: Docker.ContainerCreateOptions,
    log: Writable,
    waitUntilReady: (container: Container) => Promise<void>,
  ) {
    super(image);
    this.#engine = engine;
    this.#log = log;
    this.createOpts = { ...options, Image: image, platform, name: ownedName(NAME_PREFIX), Labels: { [LABEL]: '' } };
    // We read the output as it comes, so the engine need not store it.
    const LogConfig = { Type: 'none', Config: {} };
    this.hostConfig = { ...HostConfig, AutoRemove: true, ShmSize: SHARED_MEMORY_BYTES, LogConfig };
    this.withWaitStrategy(waitStrategyOf(() => waitUntilReady(this.#container as Container)));
  }

  /** `start()` would look for an engine by its own rules, which ignore contexts and pass over a dead DOCKER_HOST. */
  async launch(): Promise<Container> {
    const client = {
      container: new DockerContainerClient(this.#engine.docker),
      info: { containerRuntime: { hostIps: [{ family: 4 }] } },
    };
    try {
      await (this as unknown as Startable).startContainer(client as unknown as ContainerRuntimeClient);
      return this.#container as Container;
    } catch (error) {
      this.#container?.release();
      await this.#container?.handle.remove({ force: true, v: true }).catch(() => {});
      throw error;
    }
  }

  protected override async containerCreated(id: string): Promise<void> {
    const handle = this.#engine.docker.getContainer(id);
    const stdin = Boolean(this.createOpts.OpenStdin);
    const socket = (await handle.attach({ stream: true, hijack: true, stdin, stdout: true, stderr: true })) as Duplex;
    const ended = splitFrames(socket, this.#log, this.#log).catch(() => {});
    this.#container = { engine: this.#engine, handle, ended, release: () => socket.destroy() };
  }
}

interface Startable {
  startContainer(client: ContainerRuntimeClient): Promise<unknown>;
}

function waitStrategyOf(waitUntilReady: () => Promise<void>): WaitStrategy {
  return new (class extends AbstractWaitStrategy {
    waitUntilReady = waitUntilReady;
  })();
}

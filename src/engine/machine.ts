import { existsSync } from 'node:fs';
import { realPath } from '../host/folders.ts';
import type { Endpoint } from './connection/endpoint.ts';
import { socketPathOf } from './connection/transport.ts';
import type { Engine } from './engine.ts';

// Where Docker Desktop, Colima, Lima, Rancher Desktop and Podman's machines put the socket that leads into them.
const VIRTUAL_MACHINE = /\/(\.docker\/desktop|\.?colima|\.lima|\.rd|podman\/machine)\/|\/podman\/[^/]+-api\.sock$/;

/** The machine on which the engine runs, which may be a virtual one or far away. */
export interface EngineMachine {
  memory: number;
  dataFolder: string;
  /** Docker Desktop hides its virtual machine behind a local socket, even on Linux. */
  isThisOne: boolean;
}

export async function describeMachine(engine: Engine, platform: NodeJS.Platform): Promise<EngineMachine> {
  const { OperatingSystem, MemTotal, DockerRootDir } = await engine.docker.info();
  const ownSocket = !/Desktop/.test(OperatingSystem) && localSocket(engine.endpoint, platform);
  return {
    memory: MemTotal,
    dataFolder: DockerRootDir,
    isThisOne: Boolean(ownSocket),
  };
}

/** The engine's socket, as its own machine names it. Known without asking, which would delay the run. */
export function mountableSocket({ endpoint }: Engine, platform: NodeJS.Platform, env = process.env): string {
  const remote = endpoint.url.startsWith('ssh:') && decodeURIComponent(new URL(endpoint.url).pathname.slice(1));
  // Users of Testcontainers have set that variable for the same purpose.
  return (
    env.TESTCONTAINERS_DOCKER_SOCKET_OVERRIDE ||
    (remote && `/${remote}`) ||
    localSocket(endpoint, platform) ||
    '/var/run/docker.sock'
  );
}

/** Undefined if the engine is in a virtual machine or far away. */
function localSocket(endpoint: Endpoint, platform: NodeJS.Platform): string | undefined {
  const socket = platform === 'linux' ? socketPathOf(endpoint) : undefined;
  if (!socket) return undefined;
  const target = existsSync(socket) ? realPath(socket) : socket;
  if (VIRTUAL_MACHINE.test(target)) return undefined;
  // A rootless engine has a /run of its own. Other links stay: in a dev container, only the link's name is the host's.
  return target.startsWith('/run/user/') ? target : socket;
}

/** The address at which containers on the default network reach the engine's machine. */
export async function gatewayOf(engine: Engine): Promise<string | undefined> {
  const { IPAM } = await engine.docker.getNetwork('bridge').inspect();
  const [range] = (IPAM?.Config ?? []) as { Gateway?: string; Subnet?: string }[];
  // Docker reports no gateway until its first restart; it is then the range's first address.
  return range?.Gateway ?? range?.Subnet?.replace(/\.0\/\d+$/, '.1');
}

import type { Engine } from './engine.ts';
import { socketPathOf } from './transport.ts';

/** The machine on which the engine runs, which may be a virtual one or far away. */
export interface EngineMachine {
  memory: number;
  dataFolder: string;
  /** Docker Desktop hides its virtual machine behind a local socket, even on Linux. */
  isThisOne: boolean;
}

export async function describeMachine(engine: Engine, platform: NodeJS.Platform): Promise<EngineMachine> {
  const { OperatingSystem, MemTotal, DockerRootDir } = await engine.docker.info();
  const ownSocket = platform === 'linux' && !/Desktop/.test(OperatingSystem) && socketPathOf(engine.endpoint);
  return {
    memory: MemTotal,
    dataFolder: DockerRootDir,
    isThisOne: Boolean(ownSocket),
  };
}

/** The engine's socket, as its own machine names it. Known without asking, which would delay the run. */
export function mountableSocket({ endpoint }: Engine, platform: NodeJS.Platform): string {
  const local = platform === 'linux' ? socketPathOf(endpoint) : undefined;
  return local && !local.includes('/.docker/desktop/') ? local : '/var/run/docker.sock';
}

/** The address at which containers on the default network reach the engine's machine. */
export async function gatewayOf(engine: Engine): Promise<string | undefined> {
  const { IPAM } = await engine.docker.getNetwork('bridge').inspect();
  const [range] = (IPAM?.Config ?? []) as { Gateway?: string; Subnet?: string }[];
  // Docker reports no gateway until its first restart; it is then the range's first address.
  return range?.Gateway ?? range?.Subnet?.replace(/\.0\/\d+$/, '.1');
}

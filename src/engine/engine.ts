import Docker from 'dockerode';
import { EnvironmentError, hasCode, messageOf } from '../errors.ts';
import type { Host } from '../host/host.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { engineAdvice } from './connection/advice.ts';
import { candidateEndpoints, type Endpoint } from './connection/endpoint.ts';
import { createAgent } from './connection/transport.ts';

export interface Engine {
  docker: Docker;
  endpoint: Endpoint;
  /** The product and its version. */
  description: string;
  /** Its own platform, such as linux/amd64. */
  platform: string;
  isPodman: boolean;
  close(): void;
}

const ANSWER_TIMEOUT_MS = 15_000;
// Engine 29.0 accepts nothing below 44, and 53 drops the sizes that we read.
const PREFERRED_API_MINOR = 49;

/** Connects to the first engine that answers. The error's code is `no-engine` when starting one would help. */
export async function connectEngine(host: Host): Promise<Engine> {
  let denied: Endpoint | undefined;
  for (const endpoint of candidateEndpoints(host)) {
    try {
      return requireLinux(await connect(endpoint));
    } catch (cause) {
      if (cause instanceof EnvironmentError) throw cause;
      if (hasCode(cause, 'EACCES', 'EPERM')) denied ??= endpoint;
      else if (endpoint.chosen) {
        const message = `the engine at ${describeEndpoint(endpoint)} does not answer: ${messageOf(cause)}`;
        const fix = 'Start that engine, or choose another: unset DOCKER_HOST, or run "docker context use NAME".';
        throw new EnvironmentError('engine', message, { fix, cause });
      }
    }
  }
  const advice = engineAdvice(host.platform);
  if (!denied) throw new EnvironmentError('no-engine', 'no container engine is running', { fix: advice.start });
  throw new EnvironmentError('engine-permission', `you may not use the engine at ${describeEndpoint(denied)}`, {
    fix: advice.permission,
  });
}

export function describeEndpoint({ url, origin }: Endpoint): string {
  return `${withoutCredentials(url)} (${origin})`;
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Error && 'statusCode' in error && statuses.includes(Number(error.statusCode));
}

export function apiVersionFor(server: { ApiVersion: string; MinAPIVersion?: string }): string {
  const minorOf = (version = '1.0') => Number(version.split('.')[1]);
  return `v1.${Math.min(minorOf(server.ApiVersion), Math.max(PREFERRED_API_MINOR, minorOf(server.MinAPIVersion)))}`;
}

async function connect(endpoint: Endpoint): Promise<Engine> {
  const agent = await createAgent(endpoint);
  // The agent knows the real address. The rest overrides what dockerode would read from the environment.
  // With a host it would call url.parse, which makes Node 24 print a warning.
  const options = { protocol: 'http' as const, host: undefined, socketPath: 'agent', agent };
  const abortSignal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  // Its types lack the options that it takes.
  const unversioned = new Docker(options) as unknown as { version(options: object): Promise<Docker.DockerVersion> };
  const server = await unversioned.version({ abortSignal }).catch((error: unknown) => {
    agent.destroy();
    throw abortSignal.aborted ? new Error(`no answer in ${ANSWER_TIMEOUT_MS / 1000} s`) : error;
  });
  if (!server.ApiVersion) {
    agent.destroy();
    throw new Error('what listens there is not a container engine');
  }
  const isPodman = Boolean(server.Components?.[0]?.Name.includes('Podman'));
  return {
    docker: new Docker({ ...options, version: apiVersionFor(server) }),
    endpoint,
    description: `${isPodman ? 'Podman' : 'Docker'} ${server.Version}`,
    isPodman,
    platform: `${server.Os}/${server.Arch}`,
    close: () => agent.destroy(),
  };
}

function requireLinux(engine: Engine): Engine {
  if (engine.platform.startsWith('linux/')) return engine;
  engine.close();
  throw new EnvironmentError('windows-containers', 'the engine runs Windows containers, and suites need Linux', {
    fix: 'In the menu of the Docker Desktop tray icon, choose "Switch to Linux containers".',
  });
}

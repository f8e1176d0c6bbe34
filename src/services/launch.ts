import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { tee } from '../artifacts/log-file.ts';
import { type Container, isRunning, startService } from '../engine/container.ts';
import type { Engine } from '../engine/engine.ts';
import { exec } from '../engine/exec.ts';
import type { Image } from '../engine/images.ts';
import { EnvironmentError, UsageError } from '../errors.ts';
import { hintFor } from '../host/hints.ts';
import { Tail } from '../host/tail.ts';
import { secondsOf } from '../host/units.ts';
import type { ImageService, ServiceConfig } from '../project/tables/services.ts';
import { forwardPorts } from './addresses.ts';
import { asProvisioned } from './image.ts';
import { SERVER_TIMEOUT, type Server } from './servers/server.ts';
import { serverOf } from './servers/servers.ts';

export interface ServiceRequest {
  name: string;
  service: ServiceConfig;
  image: Image;
  log: Writable;
}

export interface RunningService {
  /** Its container's. */
  id: string;
  /** Resolves, with the error to report, if the service ends. */
  death: Promise<Error>;
  requireAlive(): Promise<void>;
}

/** Resolves once the service is ready on the leader's localhost. */
export async function launchService(
  engine: Engine,
  leader: Container,
  { name, service: asked, image, log }: ServiceRequest,
  signal: AbortSignal,
): Promise<RunningService> {
  const service = asProvisioned(asked, image);
  const readyLine = 'image' in service ? undefined : serverOf(service).readyLine;
  let announce = () => {};
  const announced = new Promise<void>((resolve) => (announce = resolve));
  const tail = new Tail((line) => readyLine?.test(line) && announce());
  const failure = (what: string, fix?: string) =>
    new EnvironmentError('service', `the service "${name}" ${what}\n${tail.text() || '(its log is empty)'}`, {
      fix: hintFor(tail.text()) ?? fix,
    });

  const waitUntilReady = async (container: Container) => {
    const timeout = 'image' in service ? service.timeout : SERVER_TIMEOUT;
    const finished = new AbortController();
    const waiting = AbortSignal.any([signal, finished.signal]);
    const outcomes = [
      !('image' in service)
        ? announced
        : probe(leader, container, service, image, waiting).catch(async (error) => {
            // A probe fails when its service is gone, and the log is then the better explanation.
            await Promise.race([container.ended, sleep(1000)]);
            throw error;
          }),
      container.ended.then(() => Promise.reject(failure('ended before it was ready'))),
      sleep(secondsOf(timeout) * 1000, undefined, { signal: waiting }).then(() =>
        Promise.reject(failure(`was not ready after ${timeout}`, 'Check its "ready", "port" and "timeout".')),
      ),
    ];
    await Promise.race(outcomes).finally(() => finished.abort());
  };
  const spec = 'image' in service ? service : forOneRun(serverOf(service));
  const starting = startService(engine, {
    command: spec.command,
    env: spec.env,
    user: 'user' in spec ? spec.user : undefined,
    image: image.id,
    platform: image.platform,
    leader,
    log: tee(log, tail),
    waitUntilReady,
  });
  const [container] = await Promise.all([starting, forwardPorts(leader, name, asked, signal)]);
  const death = container.ended.then(() => failure('ended while the suite needed it'));
  return {
    id: container.handle.id,
    death,
    requireAlive: async () => {
      if (!(await isRunning(container))) throw await death;
    },
  };
}

/** It works on a copy: the engine would copy each file out of the image on first use, and wait for the disk each time. */
function forOneRun({ user, dataFolder, command }: Server) {
  const copy = '/tmp/data';
  return { user, env: {}, command: ['sh', '-c', `cp -a "$0" ${copy} && exec "$@"`, dataFolder, ...command(copy)] };
}

/** The configuration can only compare the ports that it names. */
export function requireDistinctPorts(requests: Pick<ServiceRequest, 'name' | 'service' | 'image'>[]): void {
  const listeners = new Map<number, string>();
  for (const { name, service, image } of requests) {
    for (const port of service.port ? [service.port] : 'command' in service ? [] : image.ports) {
      const other = listeners.get(port);
      if (other) {
        throw new UsageError('config', `the services "${other}" and "${name}" both listen on port ${port}`, {
          fix: 'Move one with its "command" or "env", and name its new "port".',
        });
      }
      listeners.set(port, name);
    }
  }
}

/** The port comes first: some images run a private server while they initialise, and that one passes "ready". */
async function probe(
  leader: Container,
  container: Container,
  service: ImageService,
  image: Image,
  signal: AbortSignal,
) {
  const ready = service.ready ?? image.healthCheck;
  const ports = service.port ? [service.port] : service.command && service.ready ? [] : image.ports;
  const awaitPort =
    'while :; do for port; do (: <"/dev/tcp/localhost/$port") 2>/dev/null && exit; done; sleep 0.05; done';
  const quiet = { signal, stdout: new Tail() };
  if (
    ports.length > 0 &&
    (await exec(leader.handle, ['bash', '-c', awaitPort, 'bash', ...ports.map(String)], quiet)) !== 0
  ) {
    throw new EnvironmentError('engine', 'the container ended while a service was starting');
  }
  while (ready && (await exec(container.handle, ready, quiet)) !== 0) await sleep(100, undefined, { signal });
}

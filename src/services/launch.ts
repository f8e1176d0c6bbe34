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
import type { ImageService, PostgresService } from '../project/tables/services.ts';
import { POSTGRES_READY, POSTGRES_USER, THROWAWAY_POSTGRES_COMMAND } from './postgres.ts';

export interface ServiceRequest {
  name: string;
  service: PostgresService | ImageService;
  image: Image;
  log: Writable;
}

export interface RunningService {
  /** Resolves, with the error to report, if the service ends. */
  death: Promise<Error>;
  requireAlive(): Promise<void>;
}

const POSTGRES_TIMEOUT = '60s';

/** Resolves once the service is ready on the leader's localhost. */
export async function launchService(
  engine: Engine,
  leader: Container,
  { name, service, image, log }: ServiceRequest,
  signal: AbortSignal,
): Promise<RunningService> {
  let announce = () => {};
  const announced = new Promise<void>((resolve) => (announce = resolve));
  const tail = new Tail((line) => line.endsWith(POSTGRES_READY) && announce());
  const failure = (what: string, fix?: string) =>
    new EnvironmentError('service', `the service "${name}" ${what}\n${tail.text() || '(its log is empty)'}`, {
      fix: hintFor(tail.text()) ?? fix,
    });

  const waitUntilReady = async (container: Container) => {
    const timeout = 'postgres' in service ? POSTGRES_TIMEOUT : service.timeout;
    const finished = new AbortController();
    const waiting = AbortSignal.any([signal, finished.signal]);
    const outcomes = [
      'postgres' in service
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
  const spec = 'postgres' in service ? { command: THROWAWAY_POSTGRES_COMMAND, env: {}, user: POSTGRES_USER } : service;
  const container = await startService(engine, {
    command: spec.command,
    env: spec.env,
    user: 'user' in spec ? spec.user : undefined,
    image: image.id,
    platform: image.platform,
    leader,
    log: tee(log, tail),
    waitUntilReady,
  });
  const death = container.ended.then(() => failure('ended while the suite needed it'));
  return {
    death,
    requireAlive: async () => {
      if (!(await isRunning(container))) throw await death;
    },
  };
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

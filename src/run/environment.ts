import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { type Container, isRunning } from '../engine/container.ts';
import type { CommandOptions } from '../engine/exec.ts';
import { EnvironmentError, Interrupted } from '../errors.ts';
import type { Snapshot } from '../git/types.ts';
import { repositoryPath } from '../project/paths.ts';
import { fillPlaceholders } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { SCRATCH, USER, WORKSPACE } from '../provision/layout.ts';
import type { Provisioned } from '../provision/suite.ts';
import type { Workshop } from '../provision/workshop.ts';
import { transferTo } from '../provision/workspace.ts';
import { createFile, tee } from './log-file.ts';
import { type Runner, runnerFor } from './runner.ts';
import { launchService, requireDistinctPorts } from './services.ts';
import { checkOut, runSetupCommand, runStep } from './steps.ts';
import { placeholderValues, suiteVariables } from './variables.ts';

/** A suite's container, fresh from its image. Its checkout and services are on their way until `ready`. */
export interface Environment {
  container: Container;
  /** How a command runs as the tests do. Its signal aborts, with the reason, when a service or the container ends. */
  command: Required<CommandOptions>;
  /** On the host: where logs and artifacts go. */
  folder: string;
  scratch: string;
  ready: Promise<unknown>;
  fill(text: string): string;
  /** Runs the suite's setup commands, once it is ready. */
  setUp(output?: Writable): Promise<void>;
  /** Brings the checkout up to a newer snapshot. */
  sync(snapshot: Snapshot): Promise<void>;
  requireServicesAlive(): Promise<void>;
  stop(): Promise<void>;
}

export interface EnvironmentRequest {
  plan: SuitePlan;
  provisioned: Provisioned;
  folder: string;
  env: Record<string, string> | undefined;
  guess?: Runner | undefined;
}

export async function createEnvironment(workshop: Workshop, request: EnvironmentRequest): Promise<Environment> {
  const { plan, provisioned, folder } = request;
  const { image } = provisioned;
  const services = Object.entries(provisioned.services).flatMap(([name, serviceImage]) => {
    const service = plan.services[name];
    return service ? [{ name, service, image: serviceImage }] : [];
  });
  requireDistinctPorts(services);
  const cwd = path.posix.join(WORKSPACE, repositoryPath((await workshop.snapshot).subfolder, plan.suite.directory));
  const { container, access, docker, stop: stopRunner } = await runnerFor(workshop, plan, image.id, request.guess);
  const scratch = docker?.scratch ?? SCRATCH;
  const surroundings = { scratch, access, hasCertificates: workshop.certificates.length > 0 };
  const values = placeholderValues(provisioned, surroundings);
  const fill = (text: string) => fillPlaceholders(text, values);

  const controller = new AbortController();
  const signal = AbortSignal.any([workshop.signal, controller.signal]);
  setMaxListeners(0, signal);
  const command = { env: { ...suiteVariables(plan, values, surroundings), ...request.env }, cwd, user: USER, signal };
  const openLog = (name: string) => {
    const log = createFile(folder, name);
    signal.addEventListener('abort', () => log.destroy());
    return log;
  };
  const lost = new EnvironmentError('engine', "the suite's container ended: it was removed, or the engine stopped");
  container.ended.then(() => controller.abort(lost));

  const starting = Promise.all(
    services.map(async (service) => {
      const log = openLog(`service-${service.name}.log`);
      const running = await launchService(workshop.engine, container, { ...service, log }, signal);
      // Services also end with the container, and are then not the cause.
      running.death.then(async (error) => controller.abort((await isRunning(container)) ? error : lost));
      return running;
    }),
  );
  const firstTransfer = transferTo(workshop, image);
  const ready = Promise.all([starting, firstTransfer.then((transfer) => checkOut(container, transfer, signal))]);
  ready.catch((error) => controller.abort(error));
  if (docker) await runStep(container, 'access to the engine', docker.prepare(image.id), { signal });

  let isAsInImage = !(await firstTransfer);
  return {
    container,
    command,
    folder,
    scratch,
    ready,
    fill,
    async setUp(output) {
      await ready;
      const { setup, timeout } = plan.suite;
      const copy = setup.length > 0 ? tee(openLog('setup.log'), output) : undefined;
      for (const line of setup) await runSetupCommand(container, fill(line), timeout, { ...command, copy });
    },
    async sync(snapshot) {
      const difference = await snapshot.transfer(image.facts.snapshot);
      // An edit that was undone differs from the container but not from its image.
      await checkOut(container, difference ?? (isAsInImage ? undefined : await snapshot.transfer()), signal);
      isAsInImage = !difference;
    },
    async requireServicesAlive() {
      await Promise.all((await starting).map((service) => service.requireAlive()));
    },
    stop() {
      controller.abort(new Interrupted());
      return stopRunner();
    },
  };
}

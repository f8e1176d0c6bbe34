import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { capping, masking, through } from '../artifacts/filters.ts';
import { createArtifact, tee } from '../artifacts/log-file.ts';
import { type Container, isRunning } from '../engine/container.ts';
import type { CommandOptions } from '../engine/exec.ts';
import { EnvironmentError, Interrupted } from '../errors.ts';
import { SCRATCH, USER, WORKSPACE } from '../host/container-paths.ts';
import { type Replacement, replacementsOf } from '../host/secrets.ts';
import { withDownloads } from '../images/traced/attempt.ts';
import { repositoryPath } from '../project/paths.ts';
import { fillPlaceholders } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { launchService, requireDistinctPorts } from '../services/launch.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { ProjectSnapshot, Snapshot } from '../snapshots/types.ts';
import { SUPERVISOR_COMMAND, type Supervisor, startSupervisor } from '../steps/supervisor.ts';
import { checkOut, prepareWith, runSetupCommand } from './commands.ts';
import { startContainer } from './container.ts';
import type { ContainerSource } from './head-start.ts';
import type { Provisioned } from './provision.ts';
import { placeholderValues, suiteVariables } from './variables.ts';
import { transferTo } from './workspace.ts';

/** A suite's container, fresh from its image. Its checkout and services are on their way until `ready`. */
export interface Environment {
  container: Container;
  /** How a command runs as the tests do. Its signal aborts, with the reason, when a service or the container ends. */
  command: Required<CommandOptions>;
  /** On the host: where logs and artifacts go. */
  folder: string;
  scratch: string;
  /** What its checkout started as. */
  snapshot: ProjectSnapshot;
  ready: Promise<unknown>;
  fill(text: string): string;
  /** A new file among the artifacts, with secrets masked and, for a .log, a cap. It ends with the environment. */
  openLog(name: string, copy?: Writable): Writable;
  /** What to mask in all else that comes back. */
  secrets: Replacement[];
  /** Started on first use. */
  supervisor(): Promise<Supervisor>;
  /** Runs the suite's setup commands, once it is ready. */
  setUp(output?: Writable): Promise<void>;
  /** Brings the checkout up to a newer snapshot. */
  sync(snapshot: Snapshot): Promise<void>;
  requireServicesAlive(): Promise<void>;
  /** The id of each service's container, by name. */
  serviceIds(): Promise<Record<string, string>>;
  services: SuitePlan['services'];
  stop(): Promise<void>;
}

export interface EnvironmentRequest {
  plan: SuitePlan;
  provisioned: Provisioned;
  folder: string;
  /** Below the suite's own variables, and those of `--env`. */
  env: Record<string, string>;
  containerSource?: ContainerSource | undefined;
}

export async function createEnvironment(session: ConnectedSession, request: EnvironmentRequest): Promise<Environment> {
  const { plan, provisioned, folder } = request;
  const { image } = provisioned;
  const services = Object.entries(provisioned.services).flatMap(([name, serviceImage]) => {
    const service = plan.services[name];
    return service ? [{ name, service, image: serviceImage }] : [];
  });
  requireDistinctPorts(services);
  const cwd = path.posix.join(WORKSPACE, repositoryPath((await session.snapshot).subfolder, plan.suite.directory));
  const { container, access, docker, stop } = await (request.containerSource?.(plan, image.id) ??
    startContainer(session, plan, image.id));
  const scratch = docker?.scratch ?? SCRATCH;
  const containerSetup = { scratch, access, hasCertificates: session.certificates.length > 0 };
  const values = placeholderValues(provisioned, containerSetup);
  const fill = (text: string) => fillPlaceholders(text, values);

  const controller = new AbortController();
  const signal = AbortSignal.any([session.signal, controller.signal]);
  setMaxListeners(0, signal);
  const command = {
    env: { ...request.env, ...suiteVariables(plan, values, containerSetup), ...session.options.env },
    cwd,
    user: USER,
    signal,
  };
  const secrets = replacementsOf(session.settings, session.options.env);
  const openLog = (name: string, copy?: Writable) => {
    const file = tee(createArtifact(folder, name), copy);
    const log = through(masking(secrets), name.endsWith('.log') ? through(capping(), file) : file);
    signal.addEventListener('abort', () => log.end());
    return log;
  };
  const lost = new EnvironmentError('engine', "the suite's container ended: it was removed, or the engine stopped");
  container.ended.then(() => controller.abort(lost));

  const starting = Promise.all(
    services.map(async (service) => {
      const log = openLog(`service-${service.name}.log`);
      const running = await launchService(session.engine, container, { ...service, log }, signal);
      // Services also end with the container, and are then not the cause.
      running.death.then(async (error) => controller.abort((await isRunning(container)) ? error : lost));
      return running;
    }),
  );
  const firstTransfer = transferTo(session, image);
  const ready = Promise.all([
    starting,
    firstTransfer.then((transfer) => checkOut(container, transfer, signal)),
    docker && prepareWith(container, 'access to the engine', docker.prepare(image.id), { signal }),
  ]);
  ready.catch((error) => controller.abort(error));

  const supervisorCommand = plan.downloadCache ? withDownloads(SUPERVISOR_COMMAND) : SUPERVISOR_COMMAND;
  let supervisor: Promise<Supervisor> | undefined;
  let isAsInImage = !(await firstTransfer);
  return {
    container,
    command,
    folder,
    scratch,
    snapshot: await session.snapshot,
    ready,
    fill,
    openLog,
    secrets,
    supervisor: () => (supervisor ??= startSupervisor(container, command, supervisorCommand)),
    async setUp(output) {
      await ready;
      const { setup, timeout } = plan.suite;
      const copy = setup.length > 0 ? openLog('setup.log', output) : undefined;
      for (const line of setup) await runSetupCommand(container, fill(line), timeout, { ...command, copy });
      if (copy) await finished(copy.end());
    },
    async sync(snapshot) {
      const difference = await snapshot.transfer(image.labels.snapshot);
      // An edit that was undone differs from the container but not from its image.
      await checkOut(container, difference ?? (isAsInImage ? undefined : await snapshot.transfer()), signal);
      isAsInImage = !difference;
    },
    services: plan.services,
    serviceIds: async () => Object.fromEntries((await starting).map(({ id }, index) => [services[index]?.name, id])),
    async requireServicesAlive() {
      await Promise.all((await starting).map((service) => service.requireAlive()));
    },
    stop() {
      controller.abort(new Interrupted());
      return stop();
    },
  };
}

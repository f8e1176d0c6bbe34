import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { type Container, isRunning, startLeader } from '../engine/container.ts';
import { type CommandOptions, exec } from '../engine/exec.ts';
import { EnvironmentError, Interrupted } from '../errors.ts';
import type { Snapshot, Transfer } from '../git/types.ts';
import { Tail } from '../host/tail.ts';
import { bytesOf, secondsOf } from '../host/units.ts';
import { repositoryPath } from '../project/paths.ts';
import { fillPlaceholders } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { hintFor } from '../provision/hints.ts';
import { SCRATCH, SCRIPTS, USER, WORKSPACE } from '../provision/layout.ts';
import type { Provisioned } from '../provision/suite.ts';
import type { Workshop } from '../provision/workshop.ts';
import { transferTo } from '../provision/workspace.ts';
import { openDockerAccess } from './docker-access.ts';
import { createFile, tee } from './log-file.ts';
import { launchService, type RunningService, requireDistinctPorts } from './services.ts';
import { placeholderValues, suiteVariables } from './variables.ts';

/** A suite's container, fresh from its image, with the checkout in it and its services starting. */
export interface Environment {
  container: Container;
  /** How a command runs as the tests do. Its signal aborts, with the reason, when a service or the container ends. */
  command: Required<CommandOptions>;
  /** On the host: where logs and artifacts go. */
  folder: string;
  scratch: string;
  servicesReady: Promise<unknown>;
  fill(text: string): string;
  /** Waits for the services, then runs the suite's setup commands. */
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
}

export async function createEnvironment(workshop: Workshop, request: EnvironmentRequest): Promise<Environment> {
  const { plan, provisioned, folder } = request;
  const { suite } = plan;
  const services = Object.entries(provisioned.services).flatMap(([name, image]) => {
    const service = plan.services[name];
    return service ? [{ name, service, image }] : [];
  });
  requireDistinctPorts(services);
  const cwd = path.posix.join(WORKSPACE, repositoryPath((await workshop.snapshot).subfolder, suite.directory));
  const access = suite.network ? await workshop.network() : undefined;
  const docker = suite.docker ? await openDockerAccess(workshop) : undefined;
  const surroundings = {
    scratch: docker?.scratch ?? SCRATCH,
    access,
    hasCertificates: workshop.certificates.length > 0,
  };
  const values = placeholderValues(provisioned, surroundings);
  const env = { ...suiteVariables(plan, values, surroundings), ...request.env };

  const controller = new AbortController();
  const signal = AbortSignal.any([workshop.signal, controller.signal]);
  setMaxListeners(0, signal);
  const logs: Writable[] = [];
  const openLog = (name: string) => logs[logs.push(createFile(folder, name)) - 1] as Writable;
  const container = await startLeader(workshop.engine, {
    ...{ image: provisioned.image.id, platform: workshop.platform, network: suite.network, hosts: access?.hosts },
    ...{ mounts: docker?.mounts, farewell: docker?.farewell, memory: suite.memory ? bytesOf(suite.memory) : undefined },
  });
  let stopping: Promise<void> | undefined;
  const stop = () => {
    controller.abort(new Interrupted());
    container.release();
    for (const log of logs) log.destroy();
    stopping ??= docker?.remove().catch(() => {}) ?? Promise.resolve();
    return stopping;
  };
  workshop.onClose(stop);
  const lost = () =>
    controller.abort(
      new EnvironmentError('engine', "the suite's container ended: it was removed, or the engine stopped"),
    );
  container.ended.then(lost);

  const starting = Promise.all(
    services.map((service) =>
      launchService(workshop.engine, container, { ...service, log: openLog(`service-${service.name}.log`) }, signal),
    ),
  );
  const watch = ({ death }: RunningService) =>
    death.then(async (error) => ((await isRunning(container)) ? controller.abort(error) : lost()));
  starting.then(
    (running) => running.forEach(watch),
    (error) => controller.abort(error),
  );

  const run = async (
    what: string,
    command: string[],
    options: Partial<CommandOptions> & { input?: Readable; copy?: Writable },
  ) => {
    const tail = new Tail();
    const stdout = options.copy ? tee(options.copy, tail) : tail;
    const status = await exec(container.handle, command, { ...options, stdout, signal });
    if (status === 0) return;
    const message = `${what} ${status === 124 ? `timed out after ${suite.timeout}` : `failed with exit status ${status}`}`;
    throw new EnvironmentError('setup', `${message}\n${tail.text()}`.trim(), { fix: hintFor(tail.text(), status) });
  };
  const checkOut = async (transfer: Transfer | undefined) => {
    if (transfer)
      await run('the checkout', ['sh', `${SCRIPTS}/checkout.sh`, WORKSPACE], { user: USER, input: transfer.open() });
  };
  const fill = (text: string) => fillPlaceholders(text, values);
  await Promise.all([
    transferTo(workshop, provisioned.image).then(checkOut),
    docker && run('access to the engine', docker.prepare, {}),
  ]).catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  let isAsProvisioned = true;
  return {
    ...{ container, folder, fill, stop },
    command: { env, cwd, user: USER, signal },
    scratch: surroundings.scratch,
    servicesReady: starting,
    async setUp(output) {
      await starting;
      const copy = suite.setup.length > 0 ? tee(openLog('setup.log'), output) : undefined;
      for (const command of suite.setup) {
        const limited = [
          'timeout',
          '--kill-after=5',
          `${secondsOf(suite.timeout)}`,
          'bash',
          '-e',
          '-o',
          'pipefail',
          '-c',
          fill(command),
        ];
        await run(`the setup command "${command}"`, limited, { env, cwd, user: USER, copy });
      }
    },
    async sync(snapshot) {
      const base = provisioned.image.facts.snapshot;
      // An edit that was undone differs from the container but not from its image.
      const mayDiffer = !isAsProvisioned || Boolean(await transferTo(workshop, provisioned.image));
      await checkOut((await snapshot.transfer(base)) ?? (mayDiffer ? await snapshot.transfer() : undefined));
      isAsProvisioned = false;
    },
    async requireServicesAlive() {
      await Promise.all((await starting).map((service) => service.requireAlive()));
    },
  };
}

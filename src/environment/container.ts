import { type Container, startLeader } from '../engine/container.ts';
import { bytesOf } from '../host/units.ts';
import { cacheVolume } from '../images/builder.ts';
import type { SuitePlan } from '../project/plan.ts';
import { serviceHosts } from '../services/addresses.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type NetworkAccess, withoutProxyFor } from '../session/network.ts';
import { type DockerAccess, openDockerAccess } from './docker-access.ts';

/** The container in which a suite will run, as its image left it. */
export interface SuiteContainer {
  container: Container;
  access: NetworkAccess | undefined;
  docker: DockerAccess | undefined;
  stop(): Promise<void>;
}

export async function startContainer(
  session: ConnectedSession,
  { suite, services, downloadCache }: SuitePlan,
  imageId: string,
): Promise<SuiteContainer> {
  const access = suite.network ? withoutProxyFor(await session.network(), Object.keys(services)) : undefined;
  const docker = suite.docker ? await openDockerAccess(session, suite.network) : undefined;
  const starting = startLeader(session.engine, {
    image: imageId,
    platform: session.platform,
    network: suite.network,
    hosts: { ...access?.hosts, ...serviceHosts(services) },
    mounts: { ...docker?.mounts, ...(downloadCache && { '/cache': await cacheVolume(session) }) },
    env: docker?.env,
    cleanup: docker?.cleanup,
    memory: suite.memory ? bytesOf(suite.memory) : undefined,
  });
  const tearDown = async () => {
    (await starting.catch(() => undefined))?.release();
    await docker?.remove().catch(() => {});
  };
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= tearDown());
  session.onClose(stop);
  return { container: await starting, access, docker, stop };
}

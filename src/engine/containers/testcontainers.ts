import './hidden-logins.ts';
import type Docker from 'dockerode';
import type { ContainerRuntimeClient } from 'testcontainers';
import { DockerContainerClient } from 'testcontainers/build/container-runtime/clients/container/docker-container-client.js';
import { GenericContainer } from 'testcontainers/build/generic-container/generic-container.js';
import { AbstractWaitStrategy } from 'testcontainers/build/wait-strategies/wait-strategy.js';
import { revealLogins } from './hidden-logins.ts';

revealLogins();

export interface Lifecycle {
  /** Called before it starts. */
  created(id: string): Promise<void>;
  waitUntilReady(): Promise<void>;
}

interface PrivateApi {
  startContainer(client: ContainerRuntimeClient): Promise<unknown>;
}

/**
 * Creates, starts and awaits a container with Testcontainers, through its one private call. The public `start()` needs
 * a registry for Ryuk, and looks for an engine by rules that ignore contexts and pass over a dead DOCKER_HOST.
 */
export async function runLifecycle(
  docker: Docker,
  { HostConfig = {}, ...options }: Docker.ContainerCreateOptions & { Image: string },
  { created, waitUntilReady }: Lifecycle,
): Promise<void> {
  const container = new (class extends GenericContainer {
    protected override createOpts = options;
    protected override hostConfig = HostConfig;
    protected override containerCreated = created;
  })(options.Image);
  container.withWaitStrategy(
    new (class extends AbstractWaitStrategy {
      waitUntilReady = waitUntilReady;
    })(),
  );
  const client = {
    container: new DockerContainerClient(docker),
    info: { containerRuntime: { hostIps: [{ family: 4 }] } },
  };
  await (container as unknown as PrivateApi).startContainer(client as unknown as ContainerRuntimeClient);
}

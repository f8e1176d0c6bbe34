import type { LeaderSpec } from '../engine/container.ts';
import { mountableSocket } from '../engine/machine.ts';
import { NAME_PREFIX } from '../engine/names.ts';
import { removeScratchVolume } from '../engine/sweep.ts';
import { ensureVolume } from '../engine/volumes.ts';
import { SCRIPTS } from '../host/container-paths.ts';
import { ownedName } from '../host/owner.ts';
import type { ConnectedSession } from '../session/connect.ts';

// The tests get docker/run/forward_api.py in its place.
const ENGINE_SOCKET = '/run/contract/engine.sock';
const SCRIPT = ['/bin/sh', `${SCRIPTS}/run/engine-access.sh`];

/** Testcontainers would see that it is in a container, and look for ports elsewhere. We also do the work of its Ryuk. */
const TESTCONTAINERS_ENV = {
  TESTCONTAINERS_HOST_OVERRIDE: 'localhost',
  TESTCONTAINERS_CONNECTION_MODE: 'docker_host',
  TESTCONTAINERS_RYUK_DISABLED: 'true',
};

export interface DockerAccess extends Pick<LeaderSpec, 'mounts' | 'cleanup' | 'env'> {
  /** A folder that the tests and the engine know by the same path, so that tests can bind-mount what is in it. */
  scratch: string;
  /** Run as root before the tests. */
  prepare(imageId: string): string[];
  remove(): Promise<void>;
}

export async function openDockerAccess({ engine, host }: ConnectedSession, hasNetwork: boolean): Promise<DockerAccess> {
  const volume = ownedName(NAME_PREFIX);
  const scratch = await ensureVolume(engine, volume);
  const socket = mountableSocket(engine, host.platform, host.env);
  return {
    scratch,
    mounts: { [scratch]: volume, [ENGINE_SOCKET]: socket },
    env: {
      ...TESTCONTAINERS_ENV,
      TESTCONTAINERS_DOCKER_SOCKET_OVERRIDE: socket,
      // Or Testcontainers for Python would put its containers on this one's network, which is none.
      ...(!hasNetwork && { DOCKER_HOST: 'unix:///var/run/docker.sock' }),
    },
    cleanup: [...SCRIPT, 'close'].join(' '),
    prepare: (imageId) => [...SCRIPT, 'open', scratch, imageId, engine.isPodman ? 'podman' : 'docker'],
    remove: () => removeScratchVolume(engine, volume),
  };
}

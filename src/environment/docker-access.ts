import type { LeaderSpec } from '../engine/container.ts';
import { mountableSocket } from '../engine/machine.ts';
import { NAME_PREFIX } from '../engine/names.ts';
import { removeScratchVolume } from '../engine/sweep.ts';
import { ensureVolume } from '../engine/volumes.ts';
import { SCRIPTS } from '../host/container-paths.ts';
import { ownedName } from '../host/owner.ts';
import type { ConnectedSession } from '../session/connect.ts';

const SOCKET = '/var/run/docker.sock';

export interface DockerAccess extends Pick<LeaderSpec, 'mounts' | 'cleanup'> {
  /** A folder that the tests and the engine know by the same path, so that tests can bind-mount what is in it. */
  scratch: string;
  /** Run as root before the tests. */
  prepare(imageId: string): string[];
  remove(): Promise<void>;
}

export async function openDockerAccess({ engine, host }: ConnectedSession): Promise<DockerAccess> {
  const volume = ownedName(NAME_PREFIX);
  const scratch = await ensureVolume(engine, volume);
  // A bind mount of a folder inside the volume does not count as using it, so each container's mounts are searched.
  const mountingIt = `docker ps -a --no-trunc --format '{{.ID}} {{.Mounts}}' | grep -F '${volume}/' | cut -d' ' -f1`;
  return {
    scratch,
    mounts: { [scratch]: volume, [SOCKET]: mountableSocket(engine, host.platform) },
    cleanup: `${mountingIt} | xargs -r docker rm --force --volumes`,
    // Podman 4.3 reports success for every `docker run --rm`.
    prepare: (imageId) => [
      '/bin/sh',
      `${SCRIPTS}/run/engine-access.sh`,
      scratch,
      ...(engine.isPodman ? [imageId] : []),
    ],
    remove: () => removeScratchVolume(engine, volume),
  };
}

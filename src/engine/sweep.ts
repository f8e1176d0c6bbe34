import { setTimeout as sleep } from 'node:timers/promises';
import { ownerHasEnded, ownerIsElsewhere } from '../host/owner.ts';
import type { Engine } from './engine.ts';
import { LABEL, NAME_PREFIX } from './names.ts';
import { removeVolume } from './volumes.ts';

const ABANDONED_AFTER_MS = 600_000;
const CLEANUP_TIMEOUT_MS = 15_000;

/** Removes what a killed run left: containers that never started, and scratch volumes with the containers on them. */
export async function sweep(engine: Engine): Promise<void> {
  const [containers, { Volumes }] = await Promise.all([
    engine.docker.listContainers({ all: true, filters: { label: [LABEL] } }),
    engine.docker.listVolumes({ filters: { label: [LABEL] } }),
  ]);
  // By the engine's own clock, which in a virtual machine may be hours from ours.
  let now: Promise<number> | undefined;
  const isOld = async (createdAt: number) => {
    now ??= engine.docker.info().then(({ SystemTime }) => Date.parse(SystemTime));
    return (await now) - createdAt > ABANDONED_AFTER_MS;
  };
  await Promise.all([
    ...containers.map(async ({ Id, Names: [path = ''], Created, State }) => {
      // Not the engine's own filter: Podman's misses a container that was attached to and never started.
      if (!isOurs(path) || !['created', 'exited'].includes(State)) return;
      if (ownerHasEnded(path.slice(1), NAME_PREFIX) || (await isOld(Created * 1000))) await removeContainer(engine, Id);
    }),
    ...(Volumes ?? []).map(async ({ Name, CreatedAt = '' }: { Name: string; CreatedAt?: string }) => {
      if (ownerHasEnded(Name, NAME_PREFIX)) return removeScratchVolume(engine, Name);
      // The engine keeps it if that run still has its container.
      if (ownerIsElsewhere(Name, NAME_PREFIX) && (await isOld(Date.parse(CreatedAt)))) await removeVolume(engine, Name);
    }),
  ]);
}

export async function removeScratchVolume(engine: Engine, name: string): Promise<void> {
  // A container that the engine is already removing holds the volume a moment longer.
  for (let attempt = 0; attempt < 50; attempt++) {
    const containers = await engine.docker.listContainers({ all: true });
    const users = containers.filter(({ Mounts }) =>
      Mounts?.some((mount) => mount.Name === name || mount.Source.includes(`/${name}/`)),
    );
    await Promise.all(
      users.map(async ({ Id, Names: [path = ''], State }) => {
        // The suite's own container removes what its tests started, and then ends.
        if (isOurs(path) && State === 'running' && attempt === 0) await awaitEnd(engine, Id);
        await removeContainer(engine, Id);
      }),
    );
    if (await removeVolume(engine, name)) return;
    await sleep(attempt * 10);
  }
}

function isOurs(containerPath: string): boolean {
  return containerPath.startsWith(`/${NAME_PREFIX}-`);
}

async function awaitEnd(engine: Engine, id: string): Promise<void> {
  await engine.docker
    .getContainer(id)
    .wait({ abortSignal: AbortSignal.timeout(CLEANUP_TIMEOUT_MS) })
    .catch(() => {});
}

async function removeContainer(engine: Engine, id: string): Promise<void> {
  // Another run may be sweeping it too.
  await engine.docker
    .getContainer(id)
    .remove({ force: true, v: true })
    .catch(() => {});
}

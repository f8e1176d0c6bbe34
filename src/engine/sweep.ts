import { setTimeout as sleep } from 'node:timers/promises';
import { ownerHasEnded } from '../host/owner.ts';
import type { Engine } from './engine.ts';
import { LABEL, NAME_PREFIX } from './names.ts';
import { removeVolume } from './volumes.ts';

const ABANDONED_AFTER_SECONDS = 600;

/** Removes what a killed run left: containers that never started, and scratch volumes with the containers on them. */
export async function sweep(engine: Engine): Promise<void> {
  const [containers, { Volumes }] = await Promise.all([
    engine.docker.listContainers({ all: true, filters: { label: [LABEL], status: ['created', 'exited'] } }),
    engine.docker.listVolumes({ filters: { label: [LABEL] } }),
  ]);
  const abandoned = containers.filter(({ Names: [name = ''], Created }) => {
    const isOld = name.startsWith(`/${NAME_PREFIX}-`) && Date.now() / 1000 - Created > ABANDONED_AFTER_SECONDS;
    return ownerHasEnded(name.slice(1), NAME_PREFIX) || isOld;
  });
  await Promise.all([
    ...abandoned.map(({ Id }) => removeContainer(engine, Id)),
    ...(Volumes ?? [])
      .filter(({ Name }) => ownerHasEnded(Name, NAME_PREFIX))
      .map(({ Name }) => removeScratchVolume(engine, Name)),
  ]);
}

export async function removeScratchVolume(engine: Engine, name: string): Promise<void> {
  // A container that the engine is already removing holds the volume a moment longer.
  for (let attempt = 0; attempt < 50; attempt++) {
    const containers = await engine.docker.listContainers({ all: true });
    const users = containers.filter(({ Mounts }) =>
      Mounts?.some((mount) => mount.Name === name || mount.Source.includes(`/${name}/`)),
    );
    await Promise.all(users.map(({ Id }) => removeContainer(engine, Id)));
    if (await removeVolume(engine, name)) return;
    await sleep(attempt * 10);
  }
}

async function removeContainer(engine: Engine, id: string): Promise<void> {
  // Another run may be sweeping it too.
  await engine.docker
    .getContainer(id)
    .remove({ force: true, v: true })
    .catch(() => {});
}

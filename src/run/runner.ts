import { type Container, startLeader } from '../engine/container.ts';
import { digestOf } from '../host/digest.ts';
import { bytesOf } from '../host/units.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { NetworkAccess } from '../provision/network.ts';
import { readNote, writeNote } from '../provision/notes.ts';
import type { Workshop } from '../provision/workshop.ts';
import { type DockerAccess, openDockerAccess } from './docker-access.ts';

/** The container in which a suite's tests will run, as its image left it. */
export interface Runner {
  imageId: string;
  container: Container;
  access: NetworkAccess | undefined;
  docker: DockerAccess | undefined;
  stop(): Promise<void>;
}

/**
 * Starts the image that the suite last used, while the snapshot is still being taken. It is nearly always the right
 * one, and `runnerFor` checks.
 */
export async function guessRunner(workshop: Workshop, plan: SuitePlan): Promise<Runner | undefined> {
  const imageId = readNote<string>(workshop.cacheFolder, noteOf(workshop, plan));
  return imageId ? startRunner(workshop, plan, imageId).catch(() => undefined) : undefined;
}

export async function runnerFor(workshop: Workshop, plan: SuitePlan, imageId: string, guess?: Runner): Promise<Runner> {
  if (guess?.imageId === imageId) return guess;
  void guess?.stop();
  writeNote(workshop.cacheFolder, noteOf(workshop, plan), imageId);
  return startRunner(workshop, plan, imageId);
}

async function startRunner(workshop: Workshop, { suite }: SuitePlan, imageId: string): Promise<Runner> {
  const access = suite.network ? await workshop.network() : undefined;
  const docker = suite.docker ? await openDockerAccess(workshop) : undefined;
  const starting = startLeader(workshop.engine, {
    image: imageId,
    platform: workshop.platform,
    network: suite.network,
    hosts: access?.hosts,
    mounts: docker?.mounts,
    farewell: docker?.farewell,
    memory: suite.memory ? bytesOf(suite.memory) : undefined,
  });
  const tearDown = async () => {
    (await starting.catch(() => undefined))?.release();
    await docker?.remove().catch(() => {});
  };
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= tearDown());
  workshop.onClose(stop);
  return { imageId, container: await starting, access, docker, stop };
}

function noteOf({ projectId, platform }: Workshop, { name, python }: SuitePlan): string {
  return `last-image-${digestOf(projectId, platform, name, python.version)}`;
}

import { startLeader } from '../engine/container.ts';
import { exec } from '../engine/exec.ts';
import { mountableSocket } from '../engine/machine.ts';
import { ensureVolume } from '../engine/volumes.ts';
import type { ContainerSetup } from '../environment/variables.ts';
import { EnvironmentError } from '../errors.ts';
import { SCRATCH } from '../host/container-paths.ts';
import { Tail } from '../host/tail.ts';
import { baseImage } from '../images/base.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { SOCKET, scratchVolume } from './names.ts';

/** What of this machine goes into its own copy of the image. */
export interface DevSurroundings extends ContainerSetup {
  /** The ids under which the container sees the user's files. Undefined where a virtual machine translates them. */
  owner: { uid: number; gid: number } | undefined;
  /** The group of the engine's socket, for tests that start containers. */
  engineGroup: string | undefined;
}

export async function describeSurroundings(
  session: ConnectedSession,
  plan: SuitePlan,
  id: string,
): Promise<DevSurroundings> {
  const { engine, host, certificates } = session;
  const { docker } = plan.suite;
  const access = await session.network();
  const isRelayed = Object.keys(access.hosts).length > 0;
  return {
    scratch: docker ? await ensureVolume(engine, scratchVolume(id)) : SCRATCH,
    // A relay to this machine's loopback ends when we do.
    access: isRelayed ? { ...access, env: {} } : access,
    hasCertificates: certificates.length > 0,
    owner: await ownerOf(session),
    engineGroup: docker ? await groupOf(session, mountableSocket(engine, host.platform)) : undefined,
  };
}

async function ownerOf({ engine, host }: ConnectedSession): Promise<DevSurroundings['owner']> {
  if (host.platform !== 'linux' || !process.getuid || !process.getgid) return undefined;
  const { SecurityOptions } = await engine.docker.info();
  // Rootless Docker shows the user's files as root's. For Podman, the editor asks that the ids be kept.
  const isRoot = SecurityOptions?.includes('name=rootless') && !engine.description.startsWith('Podman');
  return isRoot ? { uid: 0, gid: 0 } : { uid: process.getuid(), gid: process.getgid() };
}

/** Asked in a container, since the engine may be in a virtual machine. */
async function groupOf(session: ConnectedSession, socketPath: string): Promise<string> {
  const { engine, platform, signal } = session;
  const { image } = await baseImage(session);
  const spec = { image: image.id, platform, network: false, mounts: { [SOCKET]: socketPath } };
  const container = await startLeader(engine, spec);
  const stdout = new Tail();
  const status = await exec(container.handle, ['stat', '--format=%g', SOCKET], { signal, stdout }).finally(
    container.release,
  );
  if (status !== 0) throw new EnvironmentError('engine', `a container cannot see the engine: ${stdout.text()}`);
  return stdout.text().trim();
}

import { type Engine, hasStatus } from './engine.ts';
import { LABEL } from './names.ts';

/** Creates the volume unless it exists, and returns its path on the engine's machine. */
export async function ensureVolume(engine: Engine, name: string): Promise<string> {
  const volume = engine.docker.getVolume(name);
  // Podman refuses to create one that exists.
  await engine.docker.createVolume({ Name: name, Labels: { [LABEL]: '' } }).catch(async (error: unknown) => {
    await volume.inspect().catch(() => Promise.reject(error));
  });
  return (await volume.inspect()).Mountpoint;
}

/** False when the engine keeps it because a container uses it. */
export async function removeVolume(engine: Engine, name: string): Promise<boolean> {
  try {
    await engine.docker.getVolume(name).remove();
  } catch (error) {
    if (!hasStatus(error, 404, 409)) throw error;
    return hasStatus(error, 404);
  }
  return true;
}

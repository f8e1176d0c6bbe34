import { getAuthConfig } from 'testcontainers/build/container-runtime/auth/get-auth-config.js';
import type { Engine } from './engine.ts';
import { followProgress } from './images.ts';
import { parseReference } from './reference.ts';

/** Pulls with the user's `docker login`, if there is one for that registry. */
export async function pullImage(
  engine: Engine,
  name: string,
  options: { platform: string; signal: AbortSignal; onStatus(status: string): void },
): Promise<void> {
  const { registry, repository, version } = parseReference(name);
  const server = registry ?? (await engine.docker.info()).IndexServerAddress;
  // A missing credential helper must not stop a pull that needs no login.
  const authconfig = await getAuthConfig(server).catch(() => undefined);
  const fromImage = registry ? `${registry}/${repository}` : repository;
  const request = { fromImage, tag: version, platform: options.platform, abortSignal: options.signal };
  const progress = await engine.docker.createImage(authconfig ?? {}, request);
  await followProgress(engine, progress, options.onStatus);
}

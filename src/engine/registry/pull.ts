import { messageOf } from '../../errors.ts';
import { currentHost, type Host } from '../../host/host.ts';
import type { Engine } from '../engine.ts';
import { followProgress } from '../images.ts';
import { parseReference } from '../reference.ts';
import { findLogin } from './login.ts';

/** Pulls with the user's `docker login`, if there is one for that registry. */
export async function pullImage(
  engine: Engine,
  name: string,
  options: { platform: string; signal: AbortSignal; host?: Host; onStatus(status: string): void },
): Promise<void> {
  const { registry, repository, version } = parseReference(name);
  const server = registry ?? (await engine.docker.info()).IndexServerAddress;
  const { login = {}, problem } = await findLogin(options.host ?? currentHost(), server);
  const fromImage = registry ? `${registry}/${repository}` : repository;
  const request = { fromImage, tag: version, platform: options.platform, abortSignal: options.signal };
  const pull = async () => followProgress(engine, await engine.docker.createImage(login, request), options.onStatus);
  try {
    await pull().catch(async (error: unknown) => {
      // The classic image store lets a digest name one platform's image, and it names another's now.
      if (!/cannot overwrite digest/i.test(messageOf(error))) throw error;
      // Forced, since a container may still use that image. It then loses only the name.
      await engine.docker.getImage(name).remove({ force: true, noprune: true });
      await pull();
    });
  } catch (cause) {
    // dockerode puts its guess at a status code's meaning before the engine's own words.
    const reason = messageOf(cause).replace(/^\(HTTP code \d+\) .*? - /, '');
    throw new Error(`${reason.trim()}${problem ? `\nYour Docker login could not be read: ${problem}` : ''}`, { cause });
  }
}

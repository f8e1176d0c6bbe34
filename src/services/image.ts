import { lastUsed, markUsed } from '../cache/usage.ts';
import type { Image } from '../engine/images.ts';
import { ContractError, EnvironmentError, hasCode, messageOf } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { isUnresolvable } from '../images/conda.ts';
import { locked } from '../images/locked.ts';
import { pulledImage } from '../images/pulled.ts';
import type { ImageService, ServiceConfig } from '../project/tables/services.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Server } from './servers/server.ts';
import { serverOf } from './servers/servers.ts';

/** Our own build of a server where packages have its version, and otherwise its makers' image of that version. */
export async function serviceImage(session: ConnectedSession, service: ServiceConfig): Promise<Image> {
  if ('image' in service) return pulled(session, service);
  const server = serverOf(service);
  const { build, official, condaSpecs = [] } = server;
  const request = condaSpecs.join(' ');
  // Without this mark, every run would ask conda-forge again.
  const mark = `pulled-instead-${digestOf(request, session.platform)}`;
  const wasPulled = official && (session.lock?.images?.[official.image] || lastUsed(session.cacheFolder, mark));
  if (build && (!request || session.lock?.conda[request] || !wasPulled)) {
    const built = await build(session).catch((error) => (isUnresolvable(error) ? undefined : Promise.reject(error)));
    if (built) return built;
  }
  if (!official) throw unavailable(session, server, 'and no published image has these extensions in this version');
  const image = await pulled(session, official).catch((error: unknown) => {
    throw hasCode(error, 'pull', 'platform') ? unavailable(session, server, `and ${messageOf(error)}`, error) : error;
  });
  if (build && !session.lookOnly) markUsed(session.cacheFolder, mark);
  return image;
}

/** The service that an image from `serviceImage` runs: the official one, if that image was pulled. */
export function asProvisioned(service: ServiceConfig, image: Image): ServiceConfig {
  if ('image' in service) return service;
  const { name, official } = serverOf(service);
  return image.labels[name] ? service : (official ?? service);
}

function pulled(session: ConnectedSession, { image, platform }: ImageService): Promise<Image> {
  return pulledImage(session, { name: image, digest: locked(session.lock, 'images', image), platform });
}

function unavailable({ platform }: ConnectedSession, server: Server, more: string, cause?: unknown): EnvironmentError {
  const what = server.condaSpecs?.join(' ') ?? server.official?.image ?? server.name;
  const fixes = [
    cause instanceof ContractError ? cause.fix : 'Choose another version, or a service with an "image".',
    platform !== 'linux/amd64' && !hasCode(cause, 'platform') && 'Or run under emulation: --platform linux/amd64',
  ];
  return new EnvironmentError('service-unavailable', `${what} cannot be built from packages for ${platform}, ${more}`, {
    fix: fixes.filter(Boolean).join('\n'),
    cause,
  });
}

import { lastUsed, markUsed } from '../cache/usage.ts';
import { findImage, type Image, nameImage, removeImage } from '../engine/images.ts';
import { hasCode } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { describerOf } from './describer.ts';
import { findOrMake, imageName, useImage } from './lookup.ts';
import { pulledImage } from './pulled.ts';

export const DEBIAN_IMAGE = 'debian:trixie-slim';

export interface Base {
  image: Image;
  /** `bootstrap`, or the image that was pulled. */
  origin: string;
}

/** The one Debian 13 image below all of ours. */
export function baseImage(session: ConnectedSession): Promise<Base> {
  const describer = describerOf(session);
  if (describer) return Promise.resolve({ image: describer.base, origin: DEBIAN_IMAGE });
  return session.once('base', async () => {
    const { base, registry } = session.settings;
    if (base === 'bootstrap') return bootstrapped(session);
    if (base) return pulled(session, base);
    if (session.host.platform !== 'linux') return pulled(session, DEBIAN_IMAGE);
    // Once a pull has failed here, no later run waits for it again. A mirror chosen since then gets its own try.
    const failure = `pull-failed-${digestOf(registry)}`;
    const isUntried = registry && !lastUsed(session.cacheFolder, failure);
    const earlier = !isUntried && (await useImage(session, bootstrapName(session)));
    if (earlier) return { image: earlier, origin: 'bootstrap' };
    return pulled(session, DEBIAN_IMAGE).catch((error: unknown) => {
      if (!hasCode(error, 'pull')) throw error;
      markUsed(session.cacheFolder, failure);
      return bootstrapped(session);
    });
  });
}

async function pulled(session: ConnectedSession, name: string): Promise<Base> {
  return { image: await pulledImage(session, { name, digest: session.lock?.images?.[name] }), origin: name };
}

async function bootstrapped(session: ConnectedSession): Promise<Base> {
  const name = bootstrapName(session);
  const image = await findOrMake(session, {
    key: digestOf(name),
    title: 'base image (mmdebstrap)',
    find: () => useImage(session, name),
    make: async (log) => {
      const { bootstrapDebian } = await import('./bootstrap.ts');
      const id = await bootstrapDebian(session, log);
      // Another user of the engine may have been first, and have built on theirs.
      const theirs = await findImage(session.engine, name);
      if (!theirs) await nameImage(session.engine, id, name);
      else if (theirs.id !== id) await removeImage(session.engine, id);
      return name;
    },
  });
  return { image, origin: 'bootstrap' };
}

function bootstrapName({ platform }: ConnectedSession): string {
  return imageName('base', digestOf('trixie', platform));
}

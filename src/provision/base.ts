import { type Image, nameImage } from '../engine/images.ts';
import { hasCode } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { findOrMake, imageName, useImage } from './images.ts';
import { pulledImage } from './pulled.ts';
import { lastUsed, markUsed } from './usage.ts';
import type { Workshop } from './workshop.ts';

export const DEBIAN_IMAGE = 'debian:trixie-slim';

export interface Base {
  image: Image;
  /** `bootstrap`, or the image that was pulled. */
  origin: string;
}

/** The one Debian 13 image below all of ours. */
export function baseImage(workshop: Workshop): Promise<Base> {
  return workshop.once('base', async () => {
    const { base, registry } = workshop.settings;
    if (base === 'bootstrap') return bootstrapped(workshop);
    if (base) return pulled(workshop, base);
    if (workshop.host.platform !== 'linux') return pulled(workshop, DEBIAN_IMAGE);
    // Once a pull has failed here, no later run waits for it again. A mirror chosen since then gets its own try.
    const failure = `pull-failed-${digestOf(registry)}`;
    const isUntried = registry && !lastUsed(workshop.cacheFolder, failure);
    const earlier = !isUntried && (await useImage(workshop, bootstrapName(workshop)));
    if (earlier) return { image: earlier, origin: 'bootstrap' };
    return pulled(workshop, DEBIAN_IMAGE).catch((error: unknown) => {
      if (!hasCode(error, 'pull')) throw error;
      markUsed(workshop.cacheFolder, failure);
      return bootstrapped(workshop);
    });
  });
}

async function pulled(workshop: Workshop, name: string): Promise<Base> {
  return { image: await pulledImage(workshop, { name, digest: workshop.lock?.images?.[name] }), origin: name };
}

async function bootstrapped(workshop: Workshop): Promise<Base> {
  const name = bootstrapName(workshop);
  const image = await findOrMake(workshop, {
    key: digestOf(name),
    title: 'base image (mmdebstrap)',
    find: () => useImage(workshop, name),
    make: async (log) => {
      const { bootstrapDebian } = await import('./bootstrap.ts');
      await nameImage(workshop.engine, await bootstrapDebian(workshop, log), name);
      return name;
    },
  });
  return { image, origin: 'bootstrap' };
}

function bootstrapName({ platform }: Workshop): string {
  return imageName('base', digestOf('trixie', platform));
}

import path from 'node:path';
import { findImage, type Image } from '../engine/images.ts';
import { EnvironmentError } from '../errors.ts';
import { exclusively } from '../host/mutex.ts';
import { markUsed } from './usage.ts';
import { Cold, type Workshop } from './workshop.ts';

export const IMAGE_PREFIX = 'contractbox/';

export function imageName(kind: string, key: string): string {
  return `${IMAGE_PREFIX}${kind}:${key}`;
}

export async function useImage(workshop: Workshop, name: string): Promise<Image | undefined> {
  const image = await findImage(workshop.engine, name);
  if (image && !workshop.lookOnly) markUsed(workshop.cacheFolder, name);
  return image;
}

export interface Supply {
  /** All who want the same key wait for one maker, in this process and in others. */
  key: string;
  title: string;
  find(): Promise<Image | undefined>;
  /** Returns the name of what it made. */
  make(log: (line: string) => void): Promise<string>;
}

export function findOrMake(workshop: Workshop, { key, title, find, make }: Supply): Promise<Image> {
  const makeAndFind = async (log: (line: string) => void) => {
    const name = await make(log);
    const image = await useImage(workshop, name);
    if (!image) throw new EnvironmentError('provision', `the image ${name} was removed as soon as it was made`);
    return image;
  };
  return workshop.once(key, async () => {
    const found = await find();
    if (found) return found;
    if (workshop.lookOnly) throw new Cold(title);
    const mutex = path.join(workshop.cacheFolder, 'locks', key);
    return workshop.phase(title, (log) =>
      exclusively(mutex, workshop.signal, async () => (await find()) ?? makeAndFind(log)),
    );
  });
}

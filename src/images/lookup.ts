import path from 'node:path';
import { markUsed } from '../cache/usage.ts';
import { findImage, type Image } from '../engine/images.ts';
import { EnvironmentError } from '../errors.ts';
import { exclusively } from '../host/mutex.ts';
import { type ConnectedSession, NotCached } from '../session/connect.ts';

export const IMAGE_PREFIX = 'contractbox/';

export function imageName(kind: string, key: string): string {
  return `${IMAGE_PREFIX}${kind}:${key}`;
}

export async function useImage(session: ConnectedSession, name: string): Promise<Image | undefined> {
  const image = await findImage(session.engine, name);
  if (image && !session.lookOnly) markUsed(session.cacheFolder, name);
  return image;
}

export interface ImageRequest {
  /** All who want the same key wait for one maker, in this process and in others. */
  key: string;
  /** What `find` depends on besides the key, such as the snapshot: one run may test several. */
  variant?: string;
  title: string;
  find(): Promise<Image | undefined>;
  /** Returns the name of what it made. */
  make(log: (line: string) => void): Promise<string>;
}

export function findOrMake(
  session: ConnectedSession,
  { key, variant, title, find, make }: ImageRequest,
): Promise<Image> {
  const makeAndFind = async (log: (line: string) => void) => {
    const name = await make(log);
    const image = await useImage(session, name);
    if (!image) throw new EnvironmentError('provision', `the image ${name} was removed as soon as it was made`);
    return image;
  };
  return session.once(`${key} ${variant}`, async () => {
    const found = await find();
    if (found) return found;
    if (session.lookOnly) throw new NotCached(title);
    return session.phase(title, (log) => whileLocked(session, key, async () => (await find()) ?? makeAndFind(log)));
  });
}

export function whileLocked<Result>(session: ConnectedSession, key: string, work: () => Promise<Result>) {
  return exclusively(path.join(session.cacheFolder, 'locks', key), session.signal, work);
}

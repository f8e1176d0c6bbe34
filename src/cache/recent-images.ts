import { removeWithDescendants } from '../engine/inventory.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { readMetadata, writeMetadata } from './metadata.ts';
import { lastUsed, markUsed } from './usage.ts';

/** One of the images that a recipe made from different states of a checkout. */
export interface RecentImage<Details> {
  name: string;
  details: Details;
}

// Enough to switch between a few branches without installing again.
const KEPT_IMAGES = 4;

/** Most recently used first. */
export function recentImages<Details>(session: ConnectedSession, recipeKey: string): RecentImage<Details>[] {
  const { cacheFolder } = session;
  const images = readMetadata<RecentImage<Details>[]>(session, recipeKey) ?? [];
  return images.sort((first, second) => lastUsed(cacheFolder, second.name) - lastUsed(cacheFolder, first.name));
}

/** Called under the recipe's lock. Images that are left out stay until the cache is trimmed: a run may be using them. */
export function replaceRecentImages(
  session: ConnectedSession,
  recipeKey: string,
  images: RecentImage<unknown>[],
): void {
  writeMetadata(session, recipeKey, images);
}

/** Called under the recipe's lock. */
export async function addRecentImage<Details>(
  session: ConnectedSession,
  recipeKey: string,
  image: RecentImage<Details>,
): Promise<void> {
  const images = [image, ...recentImages<Details>(session, recipeKey).filter(({ name }) => name !== image.name)];
  markUsed(session.cacheFolder, image.name);
  writeMetadata(session, recipeKey, images.slice(0, KEPT_IMAGES));
  for (const { name } of images.slice(KEPT_IMAGES)) await removeWithDescendants(session.engine, name);
}

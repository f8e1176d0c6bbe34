import { existsSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Engine } from '../engine/engine.ts';
import { removeImage } from '../engine/images.ts';
import { imagesInUse, listOwnImages, listOwnVolumes } from '../engine/inventory.ts';
import { CACHE_VOLUME_PREFIX } from '../engine/names.ts';
import { removeVolume } from '../engine/volumes.ts';
import { isScratchInUse } from '../git/cache.ts';
import { bytesOf } from '../host/units.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type CacheItem, chooseEvictions } from './eviction.ts';
import { lastUsed, markerOf, markUsed } from './usage.ts';

// Another run may have chosen an image and not yet started it.
const RECENT_MS = 10 * 60_000;
const TRIM_MARKER = 'trimmed';

/** Everything we keep: images and download volumes on the engine, Git objects on the host. */
export async function listCache(engine: Engine | undefined, cacheFolder: string): Promise<CacheItem[]> {
  const [images, volumes, inUse] = engine
    ? await Promise.all([listOwnImages(engine), listOwnVolumes(engine), imagesInUse(engine)])
    : [[], [], new Set()];
  const usedAt = (name: string) => lastUsed(cacheFolder, name);
  return [
    ...images.map(
      (image): CacheItem => ({ ...image, kind: 'image', usedAt: usedAt(image.name), inUse: inUse.has(image.id) }),
    ),
    ...volumes
      .filter(({ name }) => name.startsWith(CACHE_VOLUME_PREFIX))
      .map((volume): CacheItem => ({ ...volume, kind: 'downloads', id: volume.name, usedAt: usedAt(volume.name) })),
    ...(await listFolders(path.join(cacheFolder, 'snapshots'), 'snapshot')),
    ...(await listFolders(path.join(cacheFolder, 'sources'), 'source')),
  ];
}

/** Returns those that it could remove. Children must come before their parents. */
export async function evict(engine: Engine | undefined, cacheFolder: string, items: CacheItem[]): Promise<CacheItem[]> {
  const removed: CacheItem[] = [];
  for (const item of items) {
    const remove = item.kind === 'image' ? removeImage : item.kind === 'downloads' ? removeVolume : undefined;
    if (remove && !(engine && (await remove(engine, item.name)))) continue;
    await rm(remove ? markerOf(cacheFolder, item.name) : item.name, { recursive: true, force: true });
    removed.push(item);
  }
  return removed;
}

/** Keeps the cache under the user's limit. Measuring is slow, so it happens at most every few minutes. */
export async function trimCache({ engine, cacheFolder, settings }: ConnectedSession): Promise<void> {
  if (Date.now() - lastUsed(cacheFolder, TRIM_MARKER) < RECENT_MS) return;
  markUsed(cacheFolder, TRIM_MARKER);
  // What this user has never used belongs to another user of the same engine.
  const items = (await listCache(engine, cacheFolder)).map((item) => ({
    ...item,
    bytes: item.usedAt > 0 ? item.bytes : 0,
    inUse: item.inUse || item.usedAt === 0 || Date.now() - item.usedAt < RECENT_MS,
  }));
  await evict(engine, cacheFolder, chooseEvictions(items, bytesOf(settings.cache_limit)));
}

async function listFolders(parent: string, kind: CacheItem['kind']): Promise<CacheItem[]> {
  const items: CacheItem[] = [];
  for (const name of existsSync(parent) ? await readdir(parent) : []) {
    const folder = path.join(parent, name);
    // Runs make and remove folders here while we look.
    const item = await measure(folder).catch(() => undefined);
    if (item) items.push({ kind, id: folder, name: folder, ...item, inUse: isScratchInUse(name) });
  }
  return items;
}

async function measure(folder: string): Promise<{ bytes: number; usedAt: number }> {
  const files = await readdir(folder, { recursive: true });
  const sizes = await Promise.all(files.map(async (file) => (await stat(path.join(folder, file))).size));
  return { bytes: sizes.reduce((sum, size) => sum + size, 0), usedAt: (await stat(folder)).mtimeMs };
}

import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Engine } from '../engine/engine.ts';
import { removeImage } from '../engine/images.ts';
import { imagesInUse, listOwnImages, listOwnVolumes } from '../engine/inventory.ts';
import { CACHE_VOLUME_PREFIX } from '../engine/names.ts';
import { removeVolume } from '../engine/volumes.ts';
import { digestOf } from '../host/digest.ts';
import { findRepositoryRoot } from '../host/folders.ts';
import { bytesOf } from '../host/units.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type CacheItem, chooseEvictions } from './eviction.ts';
import { listHostFiles } from './host-files.ts';
import { forgetUnused, lastUsed, markerOf } from './usage.ts';

// Another run may have chosen an image and not yet started it.
const RECENT_MS = 10 * 60_000;

/** Everything we keep: images and download volumes on the engine, and files on the host. */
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
      .map(({ name, ...volume }): CacheItem => {
        const project = name.slice(CACHE_VOLUME_PREFIX.length);
        return { ...volume, kind: 'downloads', id: name, name, project, usedAt: usedAt(name) };
      }),
    ...(await listHostFiles(cacheFolder)),
  ];
}

/** Those that serve only the project in that folder, and the snapshots of its repository. */
export function ofProject(items: CacheItem[], directory: string): CacheItem[] {
  const id = digestOf(directory);
  const repository = `-${digestOf(findRepositoryRoot(directory) ?? directory).slice(0, 8)}`;
  return items.filter(({ kind, name, project }) =>
    kind === 'snapshot' ? path.basename(name).includes(repository) : project === id,
  );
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

/** Keeps the cache under the user's limit. */
export async function trimCache({ engine, cacheFolder, settings }: ConnectedSession): Promise<void> {
  // What this user has never used belongs to another user of the same engine.
  const items = (await listCache(engine, cacheFolder)).map((item) => ({
    ...item,
    bytes: item.usedAt > 0 ? item.bytes : 0,
    inUse: item.inUse || item.usedAt === 0 || Date.now() - item.usedAt < RECENT_MS,
  }));
  await evict(engine, cacheFolder, chooseEvictions(items, bytesOf(settings.cache_limit)));
  forgetUnused(
    cacheFolder,
    items.map(({ name }) => name),
  );
}

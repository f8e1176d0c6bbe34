import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

// Until then its image may be on another of the user's engines.
const FORGOTTEN_AFTER_MS = 90 * 24 * 3600_000;

/** The engine does not record when an image or volume was last used, so the time of an empty file does. */
export function markUsed(cacheFolder: string, name: string): void {
  const marker = markerOf(cacheFolder, name);
  mkdirSync(path.dirname(marker), { recursive: true });
  writeFileSync(marker, '');
}

export function lastUsed(cacheFolder: string, name: string): number {
  return statSync(markerOf(cacheFolder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Removes the old markers of all but these. */
export function forgetUnused(cacheFolder: string, names: string[]): void {
  const kept = new Set(names.map((name) => markerOf(cacheFolder, name)));
  for (const name of readdirSync(path.join(cacheFolder, 'used'))) {
    const isOld = Date.now() - lastUsed(cacheFolder, name) > FORGOTTEN_AFTER_MS;
    if (isOld && !kept.has(markerOf(cacheFolder, name))) rmSync(markerOf(cacheFolder, name), { force: true });
  }
}

export function markerOf(cacheFolder: string, name: string): string {
  return path.join(cacheFolder, 'used', name.replace(/^.*contractbox\//, '').replace(/\W/g, '-'));
}

import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** The engine does not record when an image or volume was last used, so the time of an empty file does. */
export function markUsed(cacheFolder: string, name: string): void {
  const marker = markerOf(cacheFolder, name);
  mkdirSync(path.dirname(marker), { recursive: true });
  writeFileSync(marker, '');
}

export function lastUsed(cacheFolder: string, name: string): number {
  return statSync(markerOf(cacheFolder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function markerOf(cacheFolder: string, name: string): string {
  return path.join(cacheFolder, 'used', name.replace(/^.*contractbox\//, '').replace(/\W/g, '-'));
}

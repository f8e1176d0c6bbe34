import { readFileSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../host/atomic-write.ts';

/** A small fact about the engine's images. One that is missing or damaged costs only time. */
export function readMetadata<Value>(cacheFolder: string, name: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(fileOf(cacheFolder, name), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeMetadata(cacheFolder: string, name: string, value: unknown): void {
  writeAtomically(fileOf(cacheFolder, name), JSON.stringify(value));
}

function fileOf(cacheFolder: string, name: string): string {
  return path.join(cacheFolder, 'metadata', `${name}.json`);
}

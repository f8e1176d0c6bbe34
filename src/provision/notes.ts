import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** A small fact about the engine's images. One that is missing or damaged costs only time. */
export function readNote<Value>(cacheFolder: string, name: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(fileOf(cacheFolder, name), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeNote(cacheFolder: string, name: string, value: unknown): void {
  const file = fileOf(cacheFolder, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(value));
  renameSync(`${file}.${process.pid}`, file);
}

function fileOf(cacheFolder: string, name: string): string {
  return path.join(cacheFolder, 'notes', `${name}.json`);
}

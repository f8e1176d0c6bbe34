import { readFileSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../host/atomic-write.ts';

export interface ProjectCache {
  cacheFolder: string;
  projectId: string;
}

export const PROJECTS_FOLDER = 'projects';
/** The metadata that says where the project is. */
export const DIRECTORY = 'directory';
/** The metadata that lists the files which the project's runs have had to compile. */
export const IMPORTED = 'imported';

/** A small fact about a project's images or runs. One that is missing or damaged costs only time. */
export function readMetadata<Value>(cache: ProjectCache, name: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(fileOf(cache, name), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeMetadata(cache: ProjectCache, name: string, value: unknown): void {
  writeAtomically(fileOf(cache, name), JSON.stringify(value));
}

function fileOf({ cacheFolder, projectId }: ProjectCache, name: string): string {
  return path.join(cacheFolder, PROJECTS_FOLDER, projectId, `${name}.json`);
}

import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { listRuns } from '../artifacts/run-folder.ts';
import { isScratchInUse } from '../git/cache.ts';
import type { CacheItem } from './eviction.ts';
import { DIRECTORY, PROJECTS_FOLDER, readMetadata } from './metadata.ts';

type Unmeasured = Omit<CacheItem, 'id' | 'bytes' | 'usedAt'>;

/** All that we keep on the host: the cache folder, and each project's runs. */
export async function listHostFiles(cacheFolder: string): Promise<CacheItem[]> {
  const inFolder = async (folder: string, kind: CacheItem['kind']) =>
    (await readdir(path.join(cacheFolder, folder)).catch(() => [])).map(
      (name): Unmeasured => ({ kind, name: path.join(cacheFolder, folder, name), inUse: isScratchInUse(name) }),
    );
  const projects = (await inFolder(PROJECTS_FOLDER, 'metadata')).map((item) => ({
    ...item,
    project: path.basename(item.name),
  }));
  const found = [
    ...(await inFolder('snapshots', 'snapshot')),
    ...(await inFolder('sources', 'source')),
    ...projects.flatMap(({ name, project }) => runsOf(cacheFolder, project, name)),
    ...projects,
  ];
  const items: CacheItem[] = [];
  // Runs make and remove folders while we look.
  for (const item of found) items.push(...(await measure(item).catch(() => [])));
  return items;
}

function runsOf(cacheFolder: string, project: string, parent: string): Unmeasured[] {
  const directory = readMetadata<string>({ cacheFolder, projectId: project }, DIRECTORY);
  try {
    const runs = directory ? listRuns(directory) : [];
    return runs.map(({ folder, isRemovable }) => ({ kind: 'run', name: folder, parent, project, inUse: !isRemovable }));
  } catch {
    // Its drive may be gone, or a run may be removing one.
    return [];
  }
}

async function measure(item: Unmeasured): Promise<CacheItem[]> {
  const own = await lstat(item.name);
  const files = await readdir(item.name, { recursive: true });
  const sizes = await Promise.all(files.map(async (file) => (await lstat(path.join(item.name, file))).size));
  return [{ ...item, id: item.name, bytes: sizes.reduce((sum, size) => sum + size, 0), usedAt: own.mtimeMs }];
}

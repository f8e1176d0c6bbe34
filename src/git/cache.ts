import { existsSync, utimesSync } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { ownedName, ownerHasEnded } from '../host/owner.ts';

const SCRATCH_PREFIX = 'work';
const LONGEST_WAIT_MS = 6000;
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** A new name for a folder that lives no longer than this process. */
export function scratchPath(parent: string): string {
  return path.join(parent, ownedName(SCRATCH_PREFIX));
}

/** Whether a running process may be working in this folder. */
export function isScratchInUse(name: string): boolean {
  return name.startsWith(SCRATCH_PREFIX) && !ownerHasEnded(name, SCRATCH_PREFIX);
}

/** Removes the scratch folders of processes that were killed. */
export async function sweepScratch(parent: string): Promise<void> {
  for (const folder of await listFolders(parent, SCRATCH_PREFIX)) {
    const isDead = ownerHasEnded(path.basename(folder), SCRATCH_PREFIX);
    if (isDead || Date.now() - (await lastUse(folder)) > ABANDONED_AFTER_MS) await removeFolder(folder);
  }
}

/** Of the folders whose name starts with `prefix`, keeps the `count` that were used last. */
export async function keepRecent(parent: string, prefix: string, count: number): Promise<void> {
  const folders = await listFolders(parent, prefix);
  if (folders.length <= count) return;
  const uses = await Promise.all(folders.map(async (folder) => ({ folder, time: await lastUse(folder) })));
  const oldest = uses.sort((first, second) => second.time - first.time).slice(count);
  await Promise.all(oldest.map(({ folder }) => removeFolder(folder)));
}

/** Marks a folder as just used. False if it is gone. */
export function touch(folder: string): boolean {
  try {
    const now = new Date();
    utimesSync(folder, now, now);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
}

/** Gives a finished folder its lasting name. If another process was first, its folder has the same content. */
export async function publish(scratch: string, target: string): Promise<void> {
  await renameFolder(scratch, target).catch(async (error) => {
    await removeFolder(scratch);
    if (!existsSync(target)) throw error;
  });
}

/** Windows refuses while a virus scanner or an indexer has a file in it open, and also if `target` exists. */
export async function renameFolder(folder: string, target: string): Promise<void> {
  for (let wait = 10; ; wait *= 2) {
    try {
      return await rename(folder, target);
    } catch (error) {
      if (!hasCode(error, 'EPERM', 'EBUSY', 'EACCES') || existsSync(target) || wait > LONGEST_WAIT_MS) throw error;
      await setTimeout(wait);
    }
  }
}

/** What cannot be removed now, as when Windows has it open, is left for a later sweep. */
export async function removeFolder(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => undefined);
}

async function listFolders(parent: string, prefix: string): Promise<string[]> {
  const names = await readdir(parent).catch(() => []);
  return names.filter((name) => name.startsWith(prefix)).map((name) => path.join(parent, name));
}

async function lastUse(folder: string): Promise<number> {
  return (await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now();
}

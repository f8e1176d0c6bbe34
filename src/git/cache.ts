import { randomBytes } from 'node:crypto';
import { existsSync, utimesSync } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { hasCode } from '../errors.ts';
import { digestOf } from '../host/digest.ts';

/** A process id means something only on its own machine, and a dev container may share this cache. */
const MACHINE = digestOf(os.hostname()).slice(0, 6);
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** A new name for a folder that lives no longer than this process. */
export function scratchPath(parent: string): string {
  return path.join(parent, `work-${MACHINE}-${process.pid}-${randomBytes(4).toString('hex')}`);
}

/** Removes the scratch folders of processes that were killed. */
export async function sweepScratch(parent: string): Promise<void> {
  for (const folder of await listFolders(parent, 'work-')) {
    const [, machine, pid] = path.basename(folder).split('-');
    const isDead = machine === MACHINE && !isRunning(Number(pid));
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
  await rename(scratch, target).catch(async (error) => {
    await removeFolder(scratch);
    if (!existsSync(target)) throw error;
  });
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

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

import path from 'node:path';
import type { Snapshot } from '../../snapshots/types.ts';

export const MAX_LOCK_BYTES = 64 * 2 ** 20;

/** The uv.lock that applies, which may be a workspace's further up. */
export async function nearestLock(snapshot: Snapshot, folder: string): Promise<Buffer | undefined> {
  for (const above of foldersUpFrom(folder)) {
    const lock = await snapshot.read(path.posix.join(above, 'uv.lock'), MAX_LOCK_BYTES);
    if (lock) return lock;
  }
  return undefined;
}

/** The folder, and each above it in the repository. */
export function foldersUpFrom(folder: string): string[] {
  const name = path.posix.normalize(folder);
  return name === '.' ? [name] : [name, ...foldersUpFrom(path.posix.dirname(name))];
}

import { type BigIntStats, lstatSync } from 'node:fs';
import { hostPath } from '../../git/names.ts';
import { type DatedIndex, GITLINK, type IndexEntry, timesOf } from './index-file.ts';

export const SECOND = 1_000_000_000n;

/** The files in which an edit of the same length, with its modification time put back, could get past Git. */
export function listDoubtful(index: DatedIndex, root: string, platform: NodeJS.Platform): IndexEntry[] {
  return index.entries.filter((entry) => {
    if (entry.mode === GITLINK || entry.isSkipped || entry.isAssumedUnchanged) return false;
    if (platform === 'win32') {
      // Git for Windows records the time of creation, so only the file itself shows that its time was set.
      const stats = statOf(root, entry);
      return stats !== undefined && stats.ctimeNs > stats.mtimeNs;
    }
    // Git compares change times in whole seconds. It covers the rest of that second only if it is also the mtime's.
    const { changedSecond, changedNanosecond, modifiedSecond } = timesOf(index, entry);
    if (changedSecond === modifiedSecond) return false;
    const recordedNs = BigInt(changedSecond) * SECOND + BigInt(changedNanosecond);
    return recordedNs >= index.writtenNs || statOf(root, entry)?.ctimeNs !== recordedNs;
  });
}

export function statOf(root: string, { name }: { name: string }): BigIntStats | undefined {
  try {
    return lstatSync(hostPath(root, name), { bigint: true, throwIfNoEntry: false });
  } catch {
    // A file stands where one of its folders was.
    return undefined;
  }
}

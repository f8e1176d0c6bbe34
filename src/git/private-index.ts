import { closeSync, fstatSync, lstatSync, openSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { hasCode, UsageError } from '../errors.ts';
import { type Git, runGit } from './git.ts';
import { forgetStats, GITLINK, type IndexEntry, type IndexFile, parseIndex, timesOf } from './index-file.ts';
import { listLfsFiles } from './lfs.ts';
import { describeNames, hostPath } from './names.ts';
import type { Repository } from './repository.ts';

const SECOND = 1_000_000_000n;

/** Copies the user's index to `file`, which `git` uses, without the stat data that could hide an edit. */
export async function copyIndex(repository: Repository, git: Git, file: string): Promise<IndexEntry[]> {
  const original = readWithTime(path.join(repository.gitFolder, 'index'));
  if (!original) return [];
  let index = parseIndex(original.bytes, repository.objectFormat);
  const save = () => {
    writeFileSync(file, index.bytes);
    // Git reads a file again if it is as new as the index, so the copy must not look newer than the original.
    const second = Number(original.writtenNs / SECOND);
    utimesSync(file, second, second);
  };
  save();
  if (!index.isComplete) {
    await runGit(git, ['update-index', '--no-split-index', '--force-write-index']);
    index = parseIndex(readFileSync(file), repository.objectFormat);
  }
  refuseUnmerged(index, repository.root);
  const lfsFiles = new Set(await listLfsFiles(git, index.entries));
  const doubtful = index.entries.filter((entry) => {
    if (entry.isSkipped) return statOf(repository.root, entry) !== undefined;
    if (entry.isAssumedUnchanged || lfsFiles.has(entry.name)) return true;
    return entry.mode !== GITLINK && mayHideEdit(index, entry, repository.root, original.writtenNs);
  });
  forgetStats(index, doubtful);
  if (doubtful.length > 0) save();
  return index.entries;
}

/** Whether an edit of the same length, with its modification time put back, could get past Git. */
function mayHideEdit(index: IndexFile, entry: IndexEntry, root: string, indexWrittenNs: bigint): boolean {
  if (process.platform === 'win32') {
    // Git for Windows records the time of creation, so only the file itself shows that its time was set.
    const stats = statOf(root, entry);
    return stats !== undefined && stats.ctimeNs > stats.mtimeNs;
  }
  // Git compares change times in whole seconds. It covers the rest of that second only if it is also the mtime's.
  const { changedSecond, changedNanosecond, modifiedSecond } = timesOf(index, entry);
  if (changedSecond === modifiedSecond) return false;
  const recordedNs = BigInt(changedSecond) * SECOND + BigInt(changedNanosecond);
  return recordedNs >= indexWrittenNs || statOf(root, entry)?.ctimeNs !== recordedNs;
}

function refuseUnmerged({ entries }: IndexFile, root: string): void {
  const names = new Set(entries.filter((entry) => entry.isUnmerged).map((entry) => entry.name));
  if (names.size === 0) return;
  throw new UsageError('unmerged', `${root} has ${describeNames('unmerged file', [...names])}`, {
    fix: 'Resolve the conflicts and `git add` the files, or test the last commit with --ref HEAD.',
  });
}

function statOf(root: string, { name }: IndexEntry) {
  try {
    return lstatSync(hostPath(root, name), { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Through one descriptor, since Git may replace the index at any moment. */
function readWithTime(file: string): { bytes: Buffer; writtenNs: bigint } | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(file, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
  try {
    return { bytes: readFileSync(descriptor), writtenNs: fstatSync(descriptor, { bigint: true }).mtimeNs };
  } finally {
    closeSync(descriptor);
  }
}

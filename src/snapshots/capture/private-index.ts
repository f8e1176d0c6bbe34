import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { type Git, runGit } from '../../git/git.ts';
import { describeNames } from '../../git/names.ts';
import type { Repository } from '../../git/repository.ts';
import type { Store } from '../../git/store.ts';
import { listDoubtful, statOf } from './hidden-edits.ts';
import { forgetStats, type IndexEntry, readIndex, writeIndex } from './index-file.ts';
import { listLfsFiles } from './lfs.ts';
import { preferRefreshed } from './refreshed-index.ts';

/** Copies the user's index to `file`, which `git` uses, without the flags and stat data that could hide an edit. */
export async function copyIndex(repository: Repository, git: Git, file: string, store: Store): Promise<IndexEntry[]> {
  const { root, objectFormat } = repository;
  let index = readIndex(path.join(repository.gitFolder, 'index'), objectFormat);
  if (!index) return [];
  if (!index.isComplete) {
    writeIndex(file, index);
    await runGit(git, ['update-index', '--no-split-index', '--force-write-index']);
    index = { ...(readIndex(file, objectFormat) ?? index), writtenNs: index.writtenNs };
  }
  refuseUnmerged(index.entries, root);
  index = await preferRefreshed(index, repository, git, store);
  writeIndex(file, index);

  const names = index.entries.map(({ name }) => name);
  const lfsFiles = new Set(await listLfsFiles(git, names));
  // A skipped file that is not on disk is outside a sparse checkout, and stays as the index has it.
  const unwatched = index.entries.filter((entry) =>
    entry.isSkipped ? statOf(root, entry) : entry.isAssumedUnchanged || (lfsFiles.size > 0 && lfsFiles.has(entry.name)),
  );
  const distrusted = [...unwatched, ...listDoubtful(index, root, git.host.platform)];
  if (distrusted.length > 0) {
    forgetStats(index, distrusted);
    writeIndex(file, index);
  }
  return index.entries;
}

function refuseUnmerged(entries: IndexEntry[], root: string): void {
  const names = new Set(entries.filter((entry) => entry.isUnmerged).map((entry) => entry.name));
  if (names.size === 0) return;
  throw new UsageError('unmerged', `${root} has ${describeNames('unmerged file', [...names])}`, {
    fix: 'Resolve the conflicts and `git add` the files, or test the last commit with --ref HEAD.',
  });
}

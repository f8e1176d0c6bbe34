import { type Git, gitRecords, gitText, runGit } from '../../git/git.ts';
import { joinRecords } from '../../git/names.ts';
import { type Store, temporaryFile, withEnv } from '../../git/store.ts';
import { storeLargeFiles } from './large-files.ts';
import { listUntracked } from './untracked.ts';

export interface Staged {
  /** Raw names, like `nested`. */
  untracked: string[];
  /** Repositories inside this one that it does not track. */
  nested: string[];
  /** Whether a submodule may have come, gone or moved to another commit. */
  hasNewGitlinks: boolean;
}

/**
 * Brings a private index up to date with the working tree. Unlike `git add -A`, it looks for changed and new files
 * side by side, says which were new, and does not stop at a nested repository that has no commit.
 */
export async function stageWorkingTree(git: Git, store: Store, exclude: string[]): Promise<Staged> {
  const [records, others] = await Promise.all([
    gitRecords(git, ['diff-files', '-z', '--raw', '--no-renames', '--ignore-submodules=dirty']),
    listUntracked(git, exclude),
  ]);
  const changes = records.flatMap((summary, at) => (at % 2 ? [] : [{ summary, name: records[at + 1] as string }]));
  const deleted = changes.filter(({ summary }) => summary.endsWith('D')).map(({ name }) => name);
  const edited = changes.filter(({ summary }) => !summary.endsWith('D')).map(({ name }) => name);
  const untracked = others.filter((name) => !name.endsWith('/'));
  await updateIndex(git, ['--force-remove', '--stdin'], deleted);
  const names = [...edited, ...untracked];
  const large = await storeLargeFiles(git, store, names);
  await updateIndex(git, ['--index-info'], [...large.values()]);
  const small = names.filter((name) => !large.has(name));
  await updateIndex(git, ['--add', '--replace', '--remove', '--stdin'], small);
  return {
    untracked,
    nested: others.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1)),
    hasNewGitlinks: changes.some(({ summary }) => /^:(\d+ )?160000 /.test(summary)),
  };
}

export async function updateIndex(git: Git, flags: string[], records: string[]): Promise<void> {
  if (records.length > 0) await runGit(git, ['update-index', '-z', ...flags], { input: joinRecords(records) });
}

export function writeTree(git: Git): Promise<string> {
  // Looking for every blob is slow, and a missing one fails the transfer anyway.
  return gitText(git, ['write-tree', '--missing-ok']);
}

/** The tree with these records of `git update-index --index-info` in place of what it has under their names. */
export async function editTree(store: Store, tree: string, records: string[]): Promise<string> {
  if (records.length === 0) return tree;
  const git = withEnv(store.git, { GIT_INDEX_FILE: temporaryFile(store, 'index') });
  await runGit(git, ['read-tree', tree]);
  await updateIndex(git, ['--index-info'], records);
  return writeTree(git);
}

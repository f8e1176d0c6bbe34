import { EnvironmentError } from '../../errors.ts';
import { type Commit, writeCommit } from '../../git/commits.ts';
import { gitRecords } from '../../git/git.ts';
import { fromRaw } from '../../git/names.ts';
import { completePartialClone } from '../../git/partial-clone.ts';
import type { Store } from '../../git/store.ts';
import { requireGit } from '../../git/version.ts';
import { editTree } from '../capture/stage.ts';
import type { ProjectSnapshot } from '../types.ts';
import { type Base, commitOf, mergeBases } from './find-base.ts';
import { sourceOf } from './source.ts';
import { treeToCommit } from './submodules.ts';

/** The first with `git merge-tree --write-tree`. */
const OLDEST_MERGING_GIT = '2.38';

export interface Merged {
  /** The tip of the branch, with any uncommitted work as one more commit. */
  tip: Commit;
  /** What CI checks out: the merge commit, or `tip` if there is nothing to merge or the merge has conflicts. */
  head: Commit;
  conflicts: string[];
}

/** Writes the commits into `store`, which borrows the snapshot's objects. */
export async function mergeWithBase(snapshot: ProjectSnapshot, store: Store, base: Base | undefined): Promise<Merged> {
  const { stored } = sourceOf(snapshot);
  const [last, tree] = await Promise.all([
    stored.head === undefined ? undefined : commitOf(snapshot, stored.head),
    treeToCommit(snapshot),
  ]);
  const tip = last?.tree === tree ? last : writeCommit(store, tree, last ? [last] : [], 'Uncommitted changes');
  if (!base || base.commit === tip.id) return { tip, head: tip, conflicts: [] };

  const [target, common] = await Promise.all([commitOf(snapshot, base.commit), mergeBases(snapshot, base.commit)]);
  const merged = common.includes(base.commit)
    ? { tree, conflicts: [] }
    : await mergeTrees(snapshot, store, base, await withLfsPointers(snapshot, store, tip, base, common), common);
  if (merged.conflicts.length > 0) return { tip, head: tip, conflicts: merged.conflicts };
  // GitHub's message. Coverage uploaders read the branch's commit from it.
  const head = writeCommit(store, merged.tree, [target, tip], `Merge ${tip.id} into ${target.id}`);
  return { tip, head, conflicts: [] };
}

/** The store has no settings and no .gitattributes on disk, so no merge driver runs. GitHub runs none either. */
async function mergeTrees(snapshot: ProjectSnapshot, store: Store, base: Base, tip: Commit, common: string[]) {
  const { repository } = sourceOf(snapshot);
  // Several merge bases are merged with each other first, which reads older commits too.
  const needed = common.length > 1 ? [base.commit] : ['--no-walk', base.commit, ...common];
  if (repository) await completePartialClone(repository, store, needed);
  const git = { ...store.git, config: { ...store.git.config, 'merge.directoryRenames': 'false' } };
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', base.commit, tip.id];
  const [tree, ...conflicts] = await gitRecords(git, args, { accept: [1] }).catch(async (error) => {
    const otherwise = `, bring your branch up to date with ${base.ref}, or use --no-merge`;
    await requireGit(git, OLDEST_MERGING_GIT, ` to merge with ${base.ref}`, otherwise);
    throw error;
  });
  if (!tree) throw new EnvironmentError('git', `Git cannot merge with ${base.ref}`, { fix: 'Use --no-merge.' });
  return { tree, conflicts: conflicts.map(fromRaw) };
}

/** Git LFS data differs from its committed pointer, and would conflict wherever the base has a new pointer. */
async function withLfsPointers(snapshot: ProjectSnapshot, store: Store, tip: Commit, base: Base, common: string[]) {
  const { stored, lfsFiles, repository } = sourceOf(snapshot);
  if (lfsFiles.length === 0 || !stored.head || !repository) return tip;
  await completePartialClone(repository, store, ['--no-walk', '--filter=blob:none', base.commit, ...common]);
  const [changed, committed] = await Promise.all([
    gitRecords(store.git, ['diff-tree', '-r', '-z', '--name-only', common[0] as string, base.commit]),
    gitRecords(store.git, ['ls-tree', '-r', '-z', stored.head]),
  ]);
  const changedByBase = new Set(changed);
  const contested = new Set(lfsFiles.filter((name) => changedByBase.has(name)));
  const pointers = committed.filter((record) => contested.has(record.slice(record.indexOf('\t') + 1)));
  if (pointers.length === 0) return tip;
  return writeCommit(store, await editTree(store, tip.tree, pointers), [tip], 'Git LFS pointers');
}

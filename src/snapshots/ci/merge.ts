import { EnvironmentError } from '../../errors.ts';
import { gitRecords } from '../../git/git.ts';
import { fromRaw } from '../../git/names.ts';
import { type Commit, writeCommit } from '../../git/objects.ts';
import { completePartialClone } from '../../git/partial-clone.ts';
import type { Store } from '../../git/store.ts';
import { requireGit } from '../../git/version.ts';
import type { ProjectSnapshot } from '../types.ts';
import { type Base, commitOf, mergeBases } from './find-base.ts';
import { withData, withPointers } from './lfs.ts';
import { sourceOf } from './source.ts';
import { withGitlinks } from './submodules.ts';

/** The first with `git merge-tree --write-tree`. */
const OLDEST_MERGING_GIT = '2.38';

export interface Merged {
  /** The tip of the branch, with any uncommitted work as one more commit. */
  tip: Commit;
  /** What CI checks out: the merge commit, or `tip` if there is nothing to merge or the merge has conflicts. */
  head: Commit;
  isMerge: boolean;
  conflicts: string[];
}

/** Writes the commits into `store`, which borrows the snapshot's objects. */
export async function mergeWithBase(
  snapshot: ProjectSnapshot,
  store: Store,
  base: Base | undefined,
  hasLfsData: boolean,
): Promise<Merged> {
  const { stored } = sourceOf(snapshot);
  const [last, ownTree] = await Promise.all([
    stored.head === undefined ? undefined : commitOf(snapshot, stored.head),
    withGitlinks(snapshot),
  ]);
  const commitOnto = (parent: Commit | undefined, tree: string, message: string) =>
    parent?.tree === tree ? parent : writeCommit(store, tree, parent ? [parent] : [], message);
  // The data is committed, so that `git status` is clean in a container that has no Git LFS.
  const checkedOut = (tree: string) => (hasLfsData ? withData(snapshot, store, ownTree, tree) : tree);
  const tip = commitOnto(last, await withPointers(snapshot, store, ownTree), 'Uncommitted changes');
  const unmerged = async (conflicts: string[]) => {
    return { tip, head: commitOnto(tip, await checkedOut(tip.tree), 'Git LFS data'), isMerge: false, conflicts };
  };
  if (!base || base.commit === tip.id) return unmerged([]);

  const [target, common] = await Promise.all([commitOf(snapshot, base.commit), mergeBases(snapshot, base.commit)]);
  const { tree, conflicts } = common.includes(base.commit)
    ? { tree: tip.tree, conflicts: [] }
    : await mergeTrees(snapshot, store, base, tip, common);
  if (conflicts.length > 0) return unmerged(conflicts);
  // GitHub's message. Coverage uploaders read the branch's commit from it.
  const head = writeCommit(store, await checkedOut(tree), [target, tip], `Merge ${tip.id} into ${target.id}`);
  return { tip, head, isMerge: true, conflicts };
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

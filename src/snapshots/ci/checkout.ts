import { borrowStore, createStore, markShallow, type Store } from '../../git/store.ts';
import { storeTree } from '../stored-tree.ts';
import { toSnapshot } from '../tree-snapshot.ts';
import type { ProjectSnapshot } from '../types.ts';
import { chooseHistory, type FetchOptions } from './history.ts';
import { type Merged, mergeWithBase } from './merge.ts';
import { rememberSource, sourceOf } from './source.ts';
import { fillSubmodules } from './submodules.ts';

export interface CheckoutOptions extends FetchOptions {
  /** False leaves submodules empty, as actions/checkout does unless it is asked for them. The default is true. */
  submodules?: boolean | undefined;
  /** False gives the pointers of Git LFS files, as actions/checkout does. The default is the data that is on disk. */
  lfs?: boolean | undefined;
}

export interface CiCheckout {
  /** Its `head` is GitHub's `github.sha`. It is disposed of with the snapshot that it was made from. */
  snapshot: ProjectSnapshot;
  /** The tip of the branch, with uncommitted work as one more commit: GitHub's `pull_request.head.sha`. */
  tip: string;
  /** If there are any, the snapshot is that of `tip`, unmerged. */
  conflicts: string[];
}

const optionsOf = new WeakMap<ProjectSnapshot['read'], CheckoutOptions>();

/** The snapshot as actions/checkout leaves it: committed, merged with the base if there is one, and with history. */
export function checkoutAsCi(snapshot: ProjectSnapshot, options: CheckoutOptions): Promise<CiCheckout> {
  const { base, history, tags, depth = 1, submodules = true, lfs = true } = options;
  const key = JSON.stringify(['checkout', base?.commit, base?.ref, history, tags, depth, submodules, lfs]);
  return sourceOf(snapshot).once(key, () => checkOut(snapshot, options));
}

/** Checks a new snapshot out in the way of an earlier one, so that a running container keeps its history and tags. */
export async function checkoutLike(earlier: ProjectSnapshot, snapshot: ProjectSnapshot): Promise<ProjectSnapshot> {
  const options = optionsOf.get(earlier.read);
  return options ? (await checkoutAsCi(snapshot, options)).snapshot : snapshot;
}

async function checkOut(snapshot: ProjectSnapshot, options: CheckoutOptions): Promise<CiCheckout> {
  const source = sourceOf(snapshot);
  const { repository, context, stored: original } = source;
  let merged!: Merged;
  const fill = async (store: Store) => {
    await original.ensure();
    createStore(store, repository?.objectFormat);
    borrowStore(store, original.store);
    if (repository) markShallow(store, repository.commonFolder);
    merged = await mergeWithBase(snapshot, store, options.base, options.lfs ?? true);
    const { id: head, tree } = merged.head;
    const files = options.submodules === false ? { tree, submodules: [] } : await fillSubmodules(snapshot, store, tree);
    return { ...files, head, history: await chooseHistory(snapshot, store, merged, options) };
  };
  const stored = await storeTree(original.origin, context, fill);
  original.onDispose(stored.dispose);
  // Others may share it, so only the first snapshot ends it.
  const checkedOut = { ...snapshot, ...toSnapshot(stored), dispose: async () => {} };
  optionsOf.set(checkedOut.read, options);
  return { snapshot: rememberSource(checkedOut, source), tip: merged.tip.id, conflicts: merged.conflicts };
}

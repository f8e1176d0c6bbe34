import path from 'node:path';
import { EnvironmentError } from '../errors.ts';
import { removeFolder, sweepScratch, touch } from '../git/cache.ts';
import type { GitContext } from '../git/context.ts';
import { nameStore, type Store } from '../git/store.ts';
import type { Gitlink } from './capture/submodules.ts';

interface Content {
  tree: string;
  head: string | undefined;
  submodules: Gitlink[];
}

/** A tree, and the store that holds its objects. */
export interface StoredTree extends Content {
  store: Store;
  /** The folder or URL that it came from. */
  origin: string;
  /** Call before using the store: it fills it again if the cache was removed in the meantime. */
  ensure(): Promise<void>;
  dispose(): Promise<void>;
}

/** `fill` creates the store, and may be called again. */
export async function storeTree(
  origin: string,
  context: GitContext,
  fill: (store: Store) => Promise<Content>,
): Promise<StoredTree> {
  const store = nameStore(context);
  const fillOrRemove = () =>
    fill(store).catch(async (error) => {
      await removeFolder(store.folder);
      throw error;
    });
  const [content] = await Promise.all([fillOrRemove(), sweepScratch(path.dirname(store.folder))]);
  let ready = Promise.resolve();
  let isDisposed = false;

  async function restore(): Promise<void> {
    if (isDisposed) throw new Error(`the snapshot of ${origin} was used after it was disposed of`);
    if ([store.folder, ...store.lenders].every(touch)) return;
    await removeFolder(store.folder);
    const { tree, head } = await fillOrRemove();
    if (tree === content.tree && head === content.head) return;
    await removeFolder(store.folder);
    throw new EnvironmentError('cache', `the cache was removed during the run, and ${origin} has changed since`, {
      fix: 'Run again.',
    });
  }

  return {
    ...content,
    store,
    origin,
    ensure() {
      ready = ready.then(restore, restore);
      return ready;
    },
    async dispose() {
      isDisposed = true;
      await ready.catch(() => undefined);
      await removeFolder(store.folder);
    },
  };
}

import path from 'node:path';
import { EnvironmentError } from '../errors.ts';
import { removeFolder, sweepScratch, touch } from '../git/cache.ts';
import type { GitContext } from '../git/context.ts';
import { nameStore, type Store } from '../git/store.ts';
import { digestOf } from '../host/digest.ts';
import type { Gitlink } from './capture/submodules.ts';

/** What a checkout's .git holds besides HEAD. */
export interface History {
  /** Object ids by full name. */
  refs: Record<string, string>;
  /** The URL of the remote `origin`. */
  origin?: string | undefined;
  /** As `fetch-depth`. The default is 1. */
  depth?: number;
  /** Undefined for all that HEAD and the refs lead to. */
  commits: string[] | undefined;
  /** Those of `commits` that count as having no parents. */
  shallow: string[];
  /** The commits of the user's repository that HEAD is or was made from, the user's own HEAD first. */
  madeFrom: string[];
}

interface Content {
  tree: string;
  head: string | undefined;
  submodules: Gitlink[];
  isDirty?: boolean;
  /** Undefined for HEAD alone. */
  history?: History;
}

/** A tree, and the store that holds its objects. */
export interface StoredTree extends Content {
  store: Store;
  /** The folder or URL that it came from. */
  origin: string;
  /** Call before using the store: it fills it again if the cache was removed in the meantime. */
  ensure(): Promise<void>;
  dispose(): Promise<void>;
  onDispose(release: () => Promise<void>): void;
}

export function historyOf({ head, history }: Content): History {
  const commits = head ? [head] : [];
  return history ?? { refs: {}, commits, shallow: commits, madeFrom: commits };
}

/** See `Snapshot.history`. */
export function historyIdOf(content: Content): string {
  const { refs, origin, depth = 1 } = historyOf(content);
  return `${content.head ?? '-'}.${digestOf(refs, origin, depth)}`;
}

/** See `Snapshot.id`. docker/checkout.sh takes it apart. */
export function idOf(content: Content): string {
  return `${content.tree}.${historyIdOf(content)}`;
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
  const releases: (() => Promise<void>)[] = [];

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
      await Promise.all([removeFolder(store.folder), ...releases.splice(0).map((release) => release())]);
    },
    onDispose: (release) => void (isDisposed ? release() : releases.push(release)),
  };
}

import type { GitContext } from '../../git/context.ts';
import type { Repository } from '../../git/repository.ts';
import type { StoredTree } from '../stored-tree.ts';
import type { ProjectSnapshot } from '../types.ts';

/** What a project's snapshot was made from, which is needed to merge it. */
export interface Source {
  repository: Repository | undefined;
  context: GitContext;
  stored: StoredTree;
  /** The revision that was taken in place of the working tree. */
  ref: string | undefined;
  /** The files that are in the tree with their Git LFS data, as raw names. */
  lfsFiles: string[];
  /** Does the work of each key once. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
}

/** Keyed by a method, so that a copy of a snapshot made with `...` still finds its source. */
const sources = new WeakMap<ProjectSnapshot['read'], Source>();

export function rememberSource(snapshot: ProjectSnapshot, source: Omit<Source, 'once'> | Source): ProjectSnapshot {
  const started = new Map<string, Promise<unknown>>();
  const once = <Result>(key: string, work: () => Promise<Result>) => {
    if (!started.has(key)) started.set(key, work());
    return started.get(key) as Promise<Result>;
  };
  sources.set(snapshot.read, { once, ...source });
  return snapshot;
}

/** A snapshot from `checkoutAsCi` has the source of the one that it was made from. */
export function sourceOf(snapshot: ProjectSnapshot): Source {
  const source = sources.get(snapshot.read);
  if (!source) throw new Error('this snapshot was not made by takeSnapshot');
  return source;
}

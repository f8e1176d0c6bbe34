import { createReader, type TreeReader } from './reader.ts';
import type { StoredTree } from './stored-tree.ts';
import { nameBase, prepareTransfer, retainBase } from './transfer.ts';
import type { Snapshot } from './types.ts';

/** Keyed by a method, so that a copy of a snapshot made with `...` still finds its reader. */
const readers = new WeakMap<Snapshot['read'], TreeReader>();

export function toSnapshot(stored: StoredTree): Snapshot {
  const reader = createReader(stored);
  readers.set(reader.read, reader);
  return {
    id: nameBase(stored),
    tree: stored.tree,
    head: stored.head,
    entries: reader.entries,
    read: reader.read,
    retain: () => retainBase(stored),
    transfer: (base) => prepareTransfer(stored, base),
    dispose: stored.dispose,
  };
}

/** The ways to read a snapshot that only this folder needs. */
export function readerOf(snapshot: Snapshot): TreeReader {
  const reader = readers.get(snapshot.read);
  if (!reader) throw new Error('this snapshot was not made by src/git');
  return reader;
}

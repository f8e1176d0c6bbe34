import { createReader, type TreeReader } from './reader.ts';
import { historyIdOf, idOf, type StoredTree } from './stored-tree.ts';
import { retain } from './transfer/retained.ts';
import { prepareTransfer } from './transfer/transfer.ts';
import type { Snapshot } from './types.ts';

/** Keyed by a method, so that a copy of a snapshot made with `...` still finds its reader. */
const readers = new WeakMap<Snapshot['read'], TreeReader>();

export function toSnapshot(stored: StoredTree): Snapshot {
  const reader = createReader(stored);
  readers.set(reader.read, reader);
  return {
    id: idOf(stored),
    tree: stored.tree,
    head: stored.head,
    history: historyIdOf(stored),
    isDirty: stored.isDirty ?? false,
    entries: reader.entries,
    read: reader.read,
    retain: () => retain(stored),
    transfer: (base) => prepareTransfer(stored, base),
    dispose: stored.dispose,
  };
}

/** The ways to read a snapshot that only this folder needs. */
export function readerOf(snapshot: Snapshot): TreeReader {
  const reader = readers.get(snapshot.read);
  if (!reader) throw new Error('this snapshot was not made by toSnapshot');
  return reader;
}

import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readFileSync } from 'node:fs';
import { gitRecords } from '../../git/git.ts';
import { hostPath } from '../../git/names.ts';
import { writeObject } from '../../git/objects.ts';
import type { Store } from '../../git/store.ts';
import { editTree } from '../capture/stage.ts';
import type { ProjectSnapshot } from '../types.ts';
import { sourceOf } from './source.ts';

// A snapshot has Git LFS files as they are on disk, but commits have pointers to them. Only pointers can be merged.

const POINTER_START = 'version https://git-lfs.github.com/spec/v1\n';
const MAX_POINTER_BYTES = 1024;

interface LfsFile {
  /** A raw name. */
  name: string;
  mode: string;
  dataId: string;
  pointer: string;
}

export async function withPointers(snapshot: ProjectSnapshot, store: Store, tree: string): Promise<string> {
  const files = await listLfsData(snapshot, tree);
  const records = files.map(({ name, mode, pointer }) => `${mode} ${writeObject(store, 'blob', pointer)}\t${name}`);
  return editTree(store, tree, records);
}

/** Puts back the data of each pointer that is still the snapshot's. `ownTree` is what `withPointers` was given. */
export async function withData(snapshot: ProjectSnapshot, store: Store, ownTree: string, tree: string) {
  const files = await listLfsData(snapshot, ownTree);
  if (files.length === 0) return tree;
  const dataIds = new Map(files.map(({ pointer, dataId }) => [writeObject(store, 'blob', pointer), dataId]));
  const records = (await gitRecords(store.git, ['ls-tree', '-r', '-z', tree])).flatMap((record) => {
    const [, mode, id = '', name] = /^(\d+) blob (\w+)\t(.*)$/s.exec(record) ?? [];
    return dataIds.has(id) ? `${mode} ${dataIds.get(id)}\t${name}` : [];
  });
  return editTree(store, tree, records);
}

function listLfsData(snapshot: ProjectSnapshot, tree: string): Promise<LfsFile[]> {
  const { stored, lfsFiles, once } = sourceOf(snapshot);
  return once('lfs', async () => {
    if (lfsFiles.length === 0 || !stored.head) return [];
    const managed = new Set(lfsFiles);
    const records = await gitRecords(stored.store.git, ['diff-tree', '-r', '-z', stored.head, tree]);
    const files: LfsFile[] = [];
    for (let at = 0; at < records.length; at += 2) {
      const [, mode = '', , dataId = ''] = (records[at] as string).split(' ');
      const name = records[at + 1] as string;
      const pointer = managed.has(name) && mode.startsWith('100') && (await pointerTo(hostPath(snapshot.root, name)));
      if (pointer) files.push({ name, mode, dataId, pointer });
    }
    return files;
  });
}

/** Undefined for what Git LFS leaves as it is: an empty file, or a pointer. */
async function pointerTo(file: Buffer): Promise<string | undefined> {
  const size = lstatSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0 || (size < MAX_POINTER_BYTES && readFileSync(file, 'latin1').startsWith(POINTER_START)))
    return undefined;
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(file)) digest.update(chunk);
  return `${POINTER_START}oid sha256:${digest.digest('hex')}\nsize ${size}\n`;
}

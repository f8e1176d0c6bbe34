import { setImmediate } from 'node:timers/promises';
import { EnvironmentError } from '../errors.ts';
import { gitText, runGit } from '../git/git.ts';
import type { StoredTree } from './stored-tree.ts';

const LARGEST_REMEMBERED = 2 ** 20;

export interface Blobs {
  sizeOf(id: string): Promise<number>;
  read(id: string): Promise<Buffer>;
}

/** What is asked for at the same moment is read by one process, and small answers are remembered. */
export function openBlobs(stored: StoredTree): Blobs {
  const lacks = (id: string) => new EnvironmentError('git', `${stored.origin} lacks the object ${id}`);
  const inputOf = async (ids: string[]) => {
    await stored.ensure();
    return { input: ids.map((id) => `${id}\n`).join('') };
  };

  async function readSizes(ids: string[]): Promise<number[]> {
    const lines = await gitText(stored.store.git, ['cat-file', '--batch-check=%(objectsize)'], await inputOf(ids));
    const sizes = lines.split('\n').map(Number);
    if (sizes.some(Number.isNaN)) throw lacks(ids[sizes.findIndex(Number.isNaN)] as string);
    return sizes;
  }

  async function readContents(ids: string[]): Promise<Buffer[]> {
    const args = ['cat-file', '--batch=%(objectsize)', '--buffer'];
    const { stdout } = await runGit(stored.store.git, args, await inputOf(ids));
    let offset = 0;
    return ids.map((id) => {
      const start = stdout.indexOf('\n', offset) + 1;
      const size = Number(stdout.toString('latin1', offset, start));
      if (start === 0 || Number.isNaN(size)) throw lacks(id);
      offset = start + size + 1;
      return stdout.subarray(start, start + size);
    });
  }

  return {
    sizeOf: batched(readSizes, () => true),
    read: batched(readContents, ({ length }) => length <= LARGEST_REMEMBERED),
  };
}

function batched<Value>(load: (ids: string[]) => Promise<Value[]>, isKept: (value: Value) => boolean) {
  const known = new Map<string, Promise<Value>>();
  let next: { ids: string[]; values: Promise<Value[]> } | undefined;
  const startBatch = () => {
    const ids: string[] = [];
    const values = setImmediate().then(() => {
      next = undefined;
      return load(ids);
    });
    return { ids, values };
  };
  return (id: string): Promise<Value> => {
    const earlier = known.get(id);
    if (earlier) return earlier;
    next ??= startBatch();
    const at = next.ids.push(id) - 1;
    const value = next.values.then((values) => values[at] as Value);
    known.set(id, value);
    value.then(
      (loaded) => isKept(loaded) || known.delete(id),
      () => known.delete(id),
    );
    return value;
  };
}

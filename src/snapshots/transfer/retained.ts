import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { keepRecent, publish, scratchPath, touch } from '../../git/cache.ts';
import { gitRecords } from '../../git/git.ts';
import { digestOf } from '../../host/digest.ts';
import { historyOf, idOf, type StoredTree } from '../stored-tree.ts';
import { writePack } from './pack.ts';

/** For each repository. One that is dropped costs a full transfer, never a wrong one. */
const KEPT = 24;

/** What the host remembers of a snapshot that an image holds. */
export interface Retained {
  /** An object folder with the folder listings that the user's repository lacks. */
  folder: string;
  tree: string;
  /** Commits and tags of the user's repository that the image has, with their files. */
  held: string[];
  /** Whether it also has all that they lead to. */
  hasWholeHistory: boolean;
  /** The commit whose files are most like the snapshot's, if it is among `held`. */
  nearest: string | undefined;
}

/** Keeps what is needed to tell, in any process, which objects a checkout of this snapshot has. Returns its id. */
export async function retain(stored: StoredTree): Promise<string> {
  const { store, tree } = stored;
  const id = idOf(stored);
  const folder = folderOf(stored, id);
  if (touch(folder)) return id;
  await stored.ensure();
  const { refs, commits, madeFrom } = historyOf(stored);
  const [last] = madeFrom;
  const listing = last ? ['diff-tree', '-r', '-t', '-z', last, tree] : ['ls-tree', '-r', '-d', '-z', tree];
  const trees = (await gitRecords(store.git, listing)).flatMap(
    (record) => /^(?::\d+ 040000 \w+|040000 tree) (\w+)/.exec(record)?.[1] ?? [],
  );
  const parent = path.dirname(folder);
  const scratch = scratchPath(parent);
  mkdirSync(path.join(scratch, 'pack'), { recursive: true });
  await writePack(store.git, path.join(scratch, 'pack', 'pack'), [tree, ...trees]);
  const held = [...(commits ?? madeFrom), ...Object.values(refs)];
  const nearest = last && held.includes(last) ? last : undefined;
  writeFileSync(path.join(scratch, 'held.json'), JSON.stringify({ tree, held, hasWholeHistory: !commits, nearest }));
  await publish(scratch, folder);
  await keepRecent(parent, prefixOf(stored), KEPT);
  return id;
}

/** Also marks it as used. Undefined if the host no longer has it. */
export function findRetained(stored: StoredTree, id: string): Retained | undefined {
  const folder = folderOf(stored, id);
  try {
    touch(folder);
    return { ...JSON.parse(readFileSync(path.join(folder, 'held.json'), 'utf8')), folder };
  } catch {
    return undefined;
  }
}

function prefixOf({ origin }: StoredTree): string {
  return `base-${digestOf(origin).slice(0, 8)}-`;
}

function folderOf(stored: StoredTree, id: string): string {
  return path.join(path.dirname(stored.store.folder), prefixOf(stored) + digestOf(id));
}

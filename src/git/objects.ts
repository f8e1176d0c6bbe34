import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { type Git, gitText } from './git.ts';
import type { Store } from './store.ts';

/** For a commit with no parent. Builds that date their files by the commit cannot put 1970 into a zip file. */
const FIRST_TIME = Date.UTC(2001, 0) / 1000;

export interface Commit {
  id: string;
  tree: string;
  /** When it was committed, in seconds since 1970. */
  time: number;
}

export async function readCommit(git: Git, id: string): Promise<Commit> {
  const text = await gitText(git, ['cat-file', 'commit', id]);
  const time = Number(/^committer .*> (\d+)/m.exec(text)?.[1] ?? 0);
  return { id, tree: text.slice('tree '.length, text.indexOf('\n')), time };
}

/** The id depends on nothing but the arguments. */
export function writeCommit(store: Store, tree: string, parents: Commit[], message: string): Commit {
  const time = Math.max(FIRST_TIME, ...parents.map((parent) => parent.time));
  const person = `contractbox <contractbox@localhost> ${time} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map(({ id }) => `parent ${id}`),
    `author ${person}`,
    `committer ${person}`,
  ];
  return { id: writeObject(store, 'commit', `${headers.join('\n')}\n\n${message}\n`), tree, time };
}

/** What `git hash-object -w` does, without the process. */
export function writeObject(store: Store, type: 'commit' | 'blob', text: string): string {
  const object = `${type} ${Buffer.byteLength(text)}\0${text}`;
  const id = createHash(store.objectFormat).update(object).digest('hex');
  const file = path.join(store.objects, id.slice(0, 2), id.slice(2));
  mkdirSync(path.dirname(file), { recursive: true });
  if (!existsSync(file)) writeFileSync(file, deflateSync(object));
  return id;
}

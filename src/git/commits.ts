import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { type Git, gitText } from './git.ts';
import type { Store } from './store.ts';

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

/** What `git commit-tree` does, without the process. The id depends on nothing but the arguments. */
export function writeCommit(store: Store, tree: string, parents: Commit[], message: string): Commit {
  const time = Math.max(FIRST_TIME, ...parents.map((parent) => parent.time));
  const person = `contractbox <contractbox@localhost> ${time} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map(({ id }) => `parent ${id}`),
    `author ${person}`,
    `committer ${person}`,
  ];
  const text = `${headers.join('\n')}\n\n${message}\n`;
  const object = `commit ${Buffer.byteLength(text)}\0${text}`;
  const id = createHash(tree.length === 40 ? 'sha1' : 'sha256')
    .update(object)
    .digest('hex');
  const folder = path.join(store.objects, id.slice(0, 2));
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, id.slice(2)), deflateSync(object));
  return { id, tree, time };
}

/** For a commit with no parent. Builds that date their files by the commit cannot put 1970 into a zip file. */
const FIRST_TIME = Date.UTC(2001, 0) / 1000;

import path from 'node:path';
import * as z from 'zod';
import { digestOf } from '../../host/digest.ts';
import type { Snapshot, TreeEntry } from '../../snapshots/types.ts';

const readsSchema = z.union([
  z.literal('everything'),
  z.object({ files: z.array(z.string()), folders: z.array(z.string()) }),
]);

/** What an install or build read: the files that it opened and the folders that it listed. */
export type Reads = z.output<typeof readsSchema>;

/** Files that tools look for without opening anything when they are absent, so that no trace shows it. */
const PROBED = [
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'MANIFEST.in', 'uv.toml', 'uv.lock', 'hatch.toml', 'poetry.toml'],
  ...['poetry.lock', 'pdm.lock', 'go.mod', 'go.sum', 'go.work'],
];

export function parseReads(json: string): Reads {
  return readsSchema.parse(JSON.parse(json));
}

/** Changes whenever anything that was read changes, or one of `patterns` matches something else. */
export async function fingerprint(snapshot: Snapshot, reads: Reads, patterns: string[]): Promise<string> {
  if (reads === 'everything') return digestOf(snapshot.tree, snapshot.head);
  const files = new Set([...reads.files, ...probedBeside(reads.files)]);
  const listed = new Set(reads.folders);
  // The index is a list of every file.
  const listsAll = files.has('.git/index');
  const matches = patterns.length > 0 ? (await import('picomatch')).default(patterns, { dot: true }) : () => false;
  const relevant: unknown[] = [files.has('.git/HEAD') && snapshot.head];
  for (const [file, entry] of await snapshot.entries()) {
    // Reading through a link shows only its target.
    if (isLink(entry) || matches(file) || (files.has(file) && !isFolder(entry)))
      relevant.push(file, entry.mode, entry.id);
    else if (listsAll || files.has(file) || listed.has(folderOf(file))) relevant.push(file, isFolder(entry));
  }
  return digestOf(relevant);
}

function probedBeside(files: string[]): string[] {
  const folders = new Set(['']);
  for (const file of files) for (let folder = folderOf(file); folder; folder = folderOf(folder)) folders.add(folder);
  return [...folders].flatMap((folder) => PROBED.map((name) => path.posix.join(folder, name)));
}

function folderOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

const isLink = ({ mode }: TreeEntry) => mode === '120000';
const isFolder = ({ mode }: TreeEntry) => mode === '040000';

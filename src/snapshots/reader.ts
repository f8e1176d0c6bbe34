import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import { gitRecords, runGit } from '../git/git.ts';
import { fromRaw, isAttributesFile, joinRecords, toRaw } from '../git/names.ts';
import { temporaryFile, withEnv } from '../git/store.ts';
import { openBlobs } from './blobs.ts';
import { resolvePath } from './resolve-path.ts';
import type { StoredTree } from './stored-tree.ts';
import type { TreeEntry } from './types.ts';

/** The attributes with which a checkout on Linux differs from the blob. */
const CONVERTS = /eol=crlf|\bident\b|working-tree-encoding/;

export interface TreeReader {
  entries(): Promise<ReadonlyMap<string, TreeEntry>>;
  /** See `resolvePath`. */
  resolve(file: string, root?: string): Promise<string | undefined>;
  /** The bytes of regular files as they are checked out, through one process. */
  readAll(files: string[]): Promise<Buffer[]>;
  read(file: string, maxBytes?: number): Promise<Buffer | undefined>;
}

export function createReader(stored: StoredTree): TreeReader {
  const blobs = openBlobs(stored);
  let listed: Promise<Map<string, TreeEntry>> | undefined;
  let attributeFiles: [string, TreeEntry][] | undefined;
  const entries = () => {
    listed ??= listEntries(stored);
    return listed;
  };

  async function resolve(file: string, root?: string) {
    const readLink = async ({ id }: TreeEntry) => String(await blobs.read(id));
    return resolvePath({ entries: await entries(), readLink }, file, root);
  }

  async function readAll(files: string[]) {
    const all = await entries();
    attributeFiles ??= [...all].filter(([name, { mode }]) => isAttributesFile(name) && isRegular(mode));
    const relevant = attributeFiles.filter(([name]) =>
      files.some((file) => file.startsWith(name.slice(0, -'.gitattributes'.length))),
    );
    const ids = [...files.map((file) => all.get(file)?.id ?? file), ...relevant.map(([, { id }]) => id)];
    const contents = await Promise.all(ids.map(blobs.read));
    const mayConvert = contents.splice(files.length).some((attributes) => CONVERTS.test(attributes.toString()));
    if (!mayConvert) return contents;
    await stored.ensure();
    return readConverted(stored, files, relevant, all);
  }

  async function read(file: string, maxBytes?: number) {
    const name = await resolve(file);
    const entry = name === undefined ? undefined : (await entries()).get(name);
    if (name === undefined || !entry || !isRegular(entry.mode)) return undefined;
    if (maxBytes !== undefined) refuseLarger(await blobs.sizeOf(entry.id), file, maxBytes);
    return (await readAll([name]))[0];
  }

  return { entries, resolve, readAll, read };
}

export function isRegular(mode: string | undefined): boolean {
  return mode === '100644' || mode === '100755';
}

async function listEntries(stored: StoredTree): Promise<Map<string, TreeEntry>> {
  await stored.ensure();
  const entries = new Map<string, TreeEntry>();
  for (const record of await gitRecords(stored.store.git, ['ls-tree', '-r', '-t', '-z', stored.tree])) {
    const tab = record.indexOf('\t');
    // A submodule that was not filled in is an empty folder.
    const mode = record.startsWith('160000') ? '040000' : record.slice(0, 6);
    entries.set(fromRaw(record.slice(tab + 1)), { mode, id: record.slice(tab - stored.tree.length, tab) });
  }
  return entries;
}

/** Lets Git check the files out, under temporary names, from an index of just them and their attributes. */
async function readConverted(
  { store }: StoredTree,
  files: string[],
  attributeFiles: [string, TreeEntry][],
  entries: ReadonlyMap<string, TreeEntry>,
): Promise<Buffer[]> {
  const index = temporaryFile(store, 'index');
  const git = withEnv(store.git, { GIT_INDEX_FILE: index });
  const names = [...files, ...attributeFiles.map(([name]) => name)];
  const records = names.map((name) => `100644 ${entries.get(name)?.id}\t${toRaw(name)}`);
  await runGit(git, ['update-index', '-z', '--index-info'], { input: joinRecords(records) });
  const input = joinRecords(files.map(toRaw));
  const contents: Buffer[] = [];
  for (const record of await gitRecords(git, ['checkout-index', '--temp', '-z', '--stdin'], { input })) {
    const file = path.join(store.folder, record.slice(0, record.indexOf('\t')));
    contents.push(await readFile(file));
    await rm(file);
  }
  await rm(index);
  return contents;
}

function refuseLarger(size: number, file: string, maxBytes: number): void {
  if (size <= maxBytes) return;
  const limit = maxBytes % 2 ** 20 === 0 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes} bytes`;
  throw new UsageError('config', `${file} is larger than the limit of ${limit}`);
}

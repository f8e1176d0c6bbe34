import * as z from 'zod';
import { digestOf } from '../../host/digest.ts';
import type { Snapshot, TreeEntry } from '../../snapshots/types.ts';

const paths = z.array(z.string());

export const readsSchema = z.union([
  z.literal('everything'),
  z.object({ files: paths, folders: paths, probed: z.union([z.literal('all'), paths]) }),
]);

/** What an install or build used: the files that it opened or changed, the folders that it listed, and the names that it looked for. */
export type Reads = z.output<typeof readsSchema>;

const GIT_HISTORY = /^\.git\/(\w*HEAD$|packed-refs|refs|shallow|objects|logs)/;
const GIT_INDEX = '.git/index';
/** By SHA-1 and by SHA-256. */
const EMPTY_FILE = /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7\w+)$/;

/** What several commands used. All below a folder that the snapshot lacks, such as node_modules, becomes that one name. */
export async function combine(snapshot: Snapshot, all: Reads[]): Promise<Reads> {
  const entries = await snapshot.entries();
  const files = new Set<string>();
  const folders = new Set<string>();
  const probed = new Set<string>();
  const add = (set: Set<string>, name: string) => {
    if (GIT_HISTORY.test(name)) return files.add('.git/HEAD');
    if (name === GIT_INDEX) return set.add(name);
    // Whether each folder on the way exists decided the outcome too.
    for (let end = name.indexOf('/'); end > 0; end = name.indexOf('/', end + 1)) {
      probed.add(name.slice(0, end));
      if (!entries.has(name.slice(0, end))) return;
    }
    return set.add(name);
  };
  for (const reads of all) {
    if (reads === 'everything') return reads;
    for (const name of reads.files) add(files, name);
    for (const name of reads.folders) add(folders, name);
    for (const name of [...reads.folders, ...(reads.probed === 'all' ? [] : reads.probed)]) add(probed, name);
  }
  const probesAll = all.some((reads) => reads !== 'everything' && reads.probed === 'all');
  return { files: [...files], folders: [...folders], probed: probesAll ? 'all' : [...probed] };
}

/** Changes whenever anything that was used changes, or one of `patterns` matches something else. */
export async function fingerprint(snapshot: Snapshot, reads: Reads, patterns: string[]): Promise<string> {
  if (reads === 'everything') return digestOf(snapshot.id);
  const files = new Set(reads.files);
  const listed = new Set(reads.folders);
  const probed = reads.probed === 'all' || files.has(GIT_INDEX) ? { has: () => true } : new Set(reads.probed);
  const matches = patterns.length > 0 ? (await import('picomatch')).default(patterns, { dot: true }) : () => false;
  const relevant: unknown[] = [files.has('.git/HEAD') && snapshot.history, files.has(GIT_INDEX) && snapshot.isDirty];
  for (const [file, entry] of await snapshot.entries()) {
    if (!isFolder(entry) && (files.has(file) || shapesOthers(file, entry) || matches(file)))
      relevant.push(file, entry.mode, entry.id);
    else if (files.has(file) || probed.has(file)) relevant.push(file, entry.mode, EMPTY_FILE.test(entry.id));
    else if (listed.has(folderOf(file)) || matches(file)) relevant.push(file, isFolder(entry));
  }
  return digestOf(relevant);
}

/** Reading through a link shows only its target, and attributes change the bytes of other files. */
function shapesOthers(file: string, { mode }: TreeEntry): boolean {
  return mode === '120000' || file.endsWith('.gitattributes');
}

function folderOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

const isFolder = ({ mode }: TreeEntry) => mode === '040000';

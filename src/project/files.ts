import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { hasCode, UsageError } from '../errors.ts';
import { findRepositoryRoot, isInside, realPath } from '../host/folders.ts';
import { refuseOversize } from '../host/text.ts';

/** Reads a file of the project by its path from the project's folder. */
export type ReadFile = (file: string) => Promise<Uint8Array | undefined>;

/** The file's path, in whatever letter case it was saved. */
export function findFile(folder: string, name: string): string | undefined {
  const exact = path.join(folder, name);
  if (existsSync(exact)) return exact;
  try {
    const saved = readdirSync(folder).find((entry) => entry.toLowerCase() === name);
    return saved && path.join(folder, saved);
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EPERM', 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** A file on disk that belongs to the checkout: a link to one outside it is refused. */
export function readProjectFile(directory: string, file: string): Buffer | undefined {
  const found = findFile(path.join(directory, path.dirname(file)), path.basename(file));
  if (!found || !existsSync(found)) return undefined;
  const real = requireInRepository(directory, found);
  const stats = statSync(real);
  if (!stats.isFile()) throw new UsageError('config', `${found} is not a file`);
  refuseOversize(stats.size, found);
  return readFileSync(real);
}

/** The real path of an existing file, unless a link takes it out of the repository's files. */
export function requireInRepository(directory: string, file: string): string {
  const root = realPath(findRepositoryRoot(directory) ?? directory);
  const real = realPath(file);
  if (isInside(root, real) && !isInside(path.join(root, '.git'), real)) return real;
  throw new UsageError('config', `${file} is a link that leaves the repository`, {
    fix: 'Replace it with a real one.',
  });
}

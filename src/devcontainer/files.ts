import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isRealFolder } from '../artifacts/run-folder.ts';
import { UsageError } from '../errors.ts';
import { refuseOversize } from '../host/text.ts';

const FOLDER = '.devcontainer';

/** A contracts.toml that is kept in .devcontainer describes the dev container beside it. */
export function configFolder(project: string): string {
  const folder = path.basename(project) === FOLDER ? project : path.join(project, FOLDER);
  if (isRealFolder(folder) === false) throw notReal(folder, 'folder');
  return folder;
}

/** Undefined if there is nothing. The checkout chose where a link leads, so one is never followed. */
export function readExisting(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw notReal(file, 'file');
  refuseOversize(stats.size, file);
  return readFileSync(file, 'utf8');
}

export async function requireConsent(
  folder: string,
  files: Record<string, string>,
  confirm: ((question: string) => Promise<boolean>) | undefined,
): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(folder, name);
    if ((readExisting(file) ?? text) === text || (await confirm?.(`Overwrite ${file}?`))) continue;
    throw new UsageError('consent', `${file} exists, so nothing was written`, {
      fix: 'To overwrite it, run again with --force.',
    });
  }
}

/** Returns their paths. */
export function writeAll(folder: string, files: Record<string, string>): string[] {
  return Object.entries(files).map(([name, text]) => {
    const file = path.join(folder, name);
    mkdirSync(folder, { recursive: true });
    // A new file, since the old one may be a hard link.
    rmSync(file, { force: true });
    writeFileSync(file, text, { flag: 'wx' });
    return file;
  });
}

function notReal(place: string, kind: string): UsageError {
  return new UsageError('config', `${place} is a link, or not a ${kind}`, { fix: 'Remove it, and run again.' });
}

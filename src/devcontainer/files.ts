import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isRealFolder } from '../artifacts/run-folder.ts';
import { UsageError } from '../errors.ts';
import { decodeText, refuseOversize } from '../host/text.ts';

export const FOLDER = '.devcontainer';

/** A contracts.toml that is kept in .devcontainer describes the dev container beside it. */
export function folderOf(project: string): string {
  return path.basename(project) === FOLDER ? project : path.join(project, FOLDER);
}

/** With LF line ends. Undefined if there is nothing. */
export function readExisting(folder: string, name: string): string | undefined {
  const file = placeOf(folder, name);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw notReal(file, 'file');
  refuseOversize(stats.size, file);
  return decodeText(readFileSync(file), file).replaceAll('\r\n', '\n');
}

/** Without text, it removes the file. */
export function writeFile(folder: string, name: string, text: string | undefined): string {
  const file = placeOf(folder, name);
  // A new file, since the old one may be a hard link.
  rmSync(file, { force: true });
  if (text === undefined) return file;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx' });
  return file;
}

/** The checkout chose where a link leads, so one is never followed. */
function placeOf(folder: string, name: string): string {
  let place = folder;
  for (const segment of name.split('/')) {
    if (isRealFolder(place) === false) throw notReal(place, 'folder');
    place = path.join(place, segment);
  }
  return place;
}

function notReal(place: string, kind: string): UsageError {
  return new UsageError('config', `${place} is a link, or not a ${kind}`, { fix: 'Remove it, and run again.' });
}

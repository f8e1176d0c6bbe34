import { appendFileSync, existsSync, lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isInside, realPath } from '../host/folders.ts';

/** In each suite's folder: the files that we wrote there. The folder may hold the user's own as well. */
const LIST = '.written';

export function listAsOurs(folder: string, file: string): void {
  appendFileSync(path.join(folder, LIST), `${file}\n`);
}

/** Removes what earlier runs wrote below an `--artifacts` folder, and nothing else. */
export function removeEarlierArtifacts(runFolder: string): void {
  for (const entry of readdirSync(runFolder, { withFileTypes: true })) {
    const folder = path.join(runFolder, entry.name);
    if (entry.isDirectory() && removeWritten(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}

/** False if we wrote nothing there. */
export function removeWritten(suiteFolder: string): boolean {
  const list = lstatSync(path.join(suiteFolder, LIST), { throwIfNoEntry: false });
  if (!list) return false;
  const folder = realPath(suiteFolder);
  const names = list.isFile() ? readFileSync(path.join(folder, LIST), 'utf8').split('\n').filter(Boolean) : [];
  for (const name of [...names, LIST]) removeFile(folder, path.join(folder, name));
  return true;
}

function removeFile(folder: string, file: string): void {
  let parent = path.dirname(file);
  // A checkout could have committed the list, and links for it to follow.
  const isOurs =
    isInside(folder, parent) && !/[\\/]\.git([\\/]|$)/i.test(file) && existsSync(parent) && realPath(parent) === parent;
  if (!isOurs || lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) return;
  rmSync(file, { force: true });
  for (; parent !== folder && readdirSync(parent).length === 0; parent = path.dirname(parent)) rmdirSync(parent);
}

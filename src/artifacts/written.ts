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
    if (entry.isDirectory()) removeWritten(path.join(runFolder, entry.name));
  }
}

/** The folder goes too, if that leaves it empty. */
export function removeWritten(suiteFolder: string): void {
  const list = lstatSync(path.join(suiteFolder, LIST), { throwIfNoEntry: false });
  if (!list) return;
  const folder = realPath(suiteFolder);
  const names = list.isFile() ? readFileSync(path.join(folder, LIST), 'utf8').split('\n').filter(Boolean) : [];
  for (const name of [...names, LIST]) removeFile(folder, path.join(folder, name));
}

function removeFile(folder: string, file: string): void {
  let parent = path.dirname(file);
  // A checkout could have committed the list, and links for it to follow.
  const isOurs =
    isInside(folder, parent) && !/[\\/]\.git([\\/]|$)/i.test(file) && existsSync(parent) && realPath(parent) === parent;
  if (!isOurs || lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) return;
  rmSync(file, { force: true });
  for (; isInside(folder, parent) && readdirSync(parent).length === 0; parent = path.dirname(parent)) rmdirSync(parent);
}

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
  const root = realPath(runFolder);
  for (const entry of readdirSync(root, { withFileTypes: true }).filter((found) => found.isDirectory())) {
    const folder = path.join(root, entry.name);
    const list = lstatSync(path.join(folder, LIST), { throwIfNoEntry: false });
    if (!list) continue;
    const names = list.isFile() ? readFileSync(path.join(folder, LIST), 'utf8').split('\n').filter(Boolean) : [];
    for (const name of [...names, LIST]) removeFile(folder, path.join(folder, name));
  }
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

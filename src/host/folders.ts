import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import type { Host } from './host.ts';

/** Where this copy of contractbox is installed. The sources and the bundles sit at different depths below it. */
export const toolkitRoot = findUpward(import.meta.dirname, (folder) =>
  existsSync(path.join(folder, 'contracts.schema.json')),
) as string;

/**
 * The folder in which to start any program by its name. Windows looks for a program in the current folder first, and
 * that may be an untrusted checkout.
 */
export const trustedFolder = path.dirname(process.execPath);

/**
 * The one spelling of a path that exists, so that it can be compared or be a key. Unlike Node's plain `realpath`, it
 * also settles letter case, `c:` against `C:`, short names such as `RUNNER~1` and `subst` drives, as Git does.
 */
export function realPath(file: string): string {
  return realpathSync.native(file);
}

/** The user's own folders, outside every checkout. `CONTRACT_HOME` moves both. */
export function userFolders({ env }: Host): { cache: string; config: string } {
  if (!env.CONTRACT_HOME) return envPaths('contractbox', { suffix: '' });
  return { cache: path.resolve(env.CONTRACT_HOME, 'cache'), config: path.resolve(env.CONTRACT_HOME, 'config') };
}

export function findUpward(start: string, matches: (folder: string) => boolean): string | undefined {
  if (matches(start)) return start;
  const parent = path.dirname(start);
  return parent === start ? undefined : findUpward(parent, matches);
}

/** The nearest folder upward that has a `.git`, found without running Git. */
export function findRepositoryRoot(start: string): string | undefined {
  return findUpward(start, (folder) => existsSync(path.join(folder, '.git')));
}

export function isInside(folder: string, candidate: string): boolean {
  const relative = path.relative(folder, candidate);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

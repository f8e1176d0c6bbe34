import { realpathSync } from 'node:fs';
import { isInside } from '../host/folders.ts';
import { type Git, gitRecords } from './git.ts';
import { gitPath } from './names.ts';
import { type Store, withEnv } from './store.ts';

/** A folder outside Git may have no ignore rules of its own. */
const NEVER_SOURCE = [
  ...['.venv', 'venv/', 'node_modules', '__pycache__/', '*.pyc', '*.egg-info/', '.tox/', '.nox/', '.contract'],
  ...['.pytest_cache/', '.mypy_cache/', '.ruff_cache/', '.hypothesis/', '.hg/', '.svn/', '.DS_Store'],
];

export interface IgnoreRules {
  isOutsideGit: boolean;
  /** Absolute folders. */
  exclude: string[];
}

/** Raw names. A nested repository is one name that ends in "/". */
export function listUntracked(git: Git, rules: IgnoreRules, flags: string[] = []): Promise<string[]> {
  const excluded = rules.exclude
    .filter((folder) => folder !== git.folder && isInside(git.folder, folder))
    .map((folder) => `/${gitPath(git.folder, folder).replace(/[\\*?[ ]/g, '\\$&')}/`);
  const patterns = [...(rules.isOutsideGit ? NEVER_SOURCE : []), ...excluded].map((pattern) => `--exclude=${pattern}`);
  return gitRecords(git, ['ls-files', '-z', '--others', '--exclude-standard', ...patterns, ...flags]);
}

/** Makes a folder outside Git the work tree of a store. */
export function adoptFolder(folder: string, store: Store): Git {
  const config = { 'core.fileMode': String(process.platform !== 'win32') };
  return withEnv({ folder, signal: store.git.signal, config }, { GIT_DIR: store.folder, GIT_WORK_TREE: folder });
}

/** As Git would name them. One that holds the whole project is dropped: it would hide a new test. */
export function resolveExcluded(folders: string[], project: string): string[] {
  return folders.flatMap((folder) => {
    try {
      const real = realpathSync.native(folder);
      return isInside(real, project) ? [] : [real];
    } catch {
      return [];
    }
  });
}

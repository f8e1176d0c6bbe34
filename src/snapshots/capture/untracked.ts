import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Git, gitRecords } from '../../git/git.ts';
import { gitPath } from '../../git/names.ts';
import { gitIn } from '../../git/repository.ts';
import { type Store, withEnv } from '../../git/store.ts';
import { isInside, realPath } from '../../host/folders.ts';

/** A folder outside Git may have no ignore rules of its own. */
const NEVER_SOURCE = [
  ...['.venv', 'venv/', 'node_modules', '__pycache__/', '*.pyc', '*.egg-info/', '.tox/', '.nox/', '.contract'],
  ...['.pytest_cache/', '.mypy_cache/', '.ruff_cache/', '.hypothesis/', '.hg/', '.svn/', '.DS_Store'],
];

/** Raw names, without those in the absolute folders of `exclude`. A nested repository is one name that ends in "/". */
export function listUntracked(git: Git, exclude: string[]): Promise<string[]> {
  const patterns = exclude
    .filter((folder) => folder !== git.folder && isInside(git.folder, folder))
    .map((folder) => `--exclude=/${gitPath(git.folder, folder).replace(/[\\*?[ ]/g, '\\$&')}/`);
  return gitRecords(git, ['ls-files', '-z', '--others', '--exclude-standard', ...patterns]);
}

/** Makes a folder outside Git the work tree of a store. */
export function adoptFolder(folder: string, store: Store): Git {
  mkdirSync(path.join(store.folder, 'info'), { recursive: true });
  writeFileSync(path.join(store.folder, 'info', 'exclude'), NEVER_SOURCE.join('\n'));
  const config = { 'core.fileMode': String(store.git.host.platform !== 'win32') };
  return withEnv({ ...gitIn(folder, store.git), config }, { GIT_DIR: store.folder, GIT_WORK_TREE: folder });
}

/** As Git would name them. One that holds the whole project is dropped: it would hide a new test. */
export function resolveExcluded(folders: string[], project: string): string[] {
  return folders.flatMap((folder) => {
    try {
      const real = realPath(folder);
      return isInside(real, project) ? [] : [real];
    } catch {
      return [];
    }
  });
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError, UsageError } from '../errors.ts';
import { findRepositoryRoot, isInside, realPath } from '../host/folders.ts';
import { type Git, type GitProcess, runGit } from './git.ts';
import { gitPath } from './names.ts';
import { requireGit } from './version.ts';

export interface Repository {
  root: string;
  gitFolder: string;
  /** The same as `gitFolder`, except in a linked worktree. */
  commonFolder: string;
  objects: string;
  objectFormat: string;
  /** What the revision that was asked for names, if anything. */
  commit: string | undefined;
}

export interface Checkout {
  root: string;
  subfolder: string;
  /** Undefined outside Git. */
  repository: Repository | undefined;
}

/** Git in one of the user's folders, with the user's settings. */
export function gitIn(folder: string, { signal, host }: GitProcess): Git {
  return { folder, signal, host };
}

export function isShallow({ commonFolder }: Repository): boolean {
  return existsSync(path.join(commonFolder, 'shallow'));
}

export async function locateCheckout(directory: string, revision: string, git: GitProcess): Promise<Checkout> {
  if (!existsSync(directory)) throw new UsageError('usage', `the folder ${directory} does not exist`);
  const project = realPath(directory);
  const [version, found] = await Promise.allSettled([requireGit(git), findRepository(project, revision, git)]);
  if (version.status === 'rejected') throw version.reason;
  if (found.status === 'rejected') throw found.reason;
  const root = found.value?.root ?? project;
  return { root, subfolder: gitPath(root, project), repository: found.value };
}

/** The repository that Git finds from `folder`. */
export async function openRepository(
  folder: string,
  revision: string,
  git: GitProcess,
): Promise<Repository | undefined> {
  const questions = ['--show-toplevel', '--git-dir', '--git-common-dir', '--show-object-format'];
  const { exitCode, stdout, stderr } = await runGit(
    gitIn(folder, git),
    ['rev-parse', '--path-format=absolute', ...questions, '--quiet', '--verify', '--end-of-options', revision],
    { accept: [1, 128] },
  );
  const [root = '', gitFolder = '', commonFolder = '', objectFormat = '', commit = ''] = stdout.toString().split('\n');
  if (!objectFormat.startsWith('sha')) {
    if (stderr.includes('not a git repository (or any')) return undefined;
    throw new EnvironmentError('git', `Git cannot read the repository in ${folder}\n${stderr.trim()}`);
  }
  const isFound = exitCode === 0 && /^[0-9a-f]+$/.test(commit);
  const objects = path.join(commonFolder, 'objects');
  return {
    root: realPath(root),
    gitFolder,
    commonFolder,
    objects,
    objectFormat,
    commit: isFound ? commit : undefined,
  };
}

async function findRepository(project: string, revision: string, git: GitProcess): Promise<Repository | undefined> {
  // Git's own search would also accept a bare repository among the tracked files, and obey its configuration.
  const top = findRepositoryRoot(project);
  if (top === undefined) return undefined;
  const [repository, ignored] = await Promise.all([
    openRepository(top, revision, git),
    top === project
      ? undefined
      : runGit(gitIn(top, git), ['check-ignore', '--quiet', `./${gitPath(top, project)}/`], {
          accept: [1, 128],
        }),
  ]);
  return repository && isInside(repository.root, project) && ignored?.exitCode !== 0 ? repository : undefined;
}

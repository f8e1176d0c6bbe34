import { realpath } from 'node:fs/promises';
import { EnvironmentError, UsageError } from '../errors.ts';
import { findRepositoryRoot, isInside } from '../host/folders.ts';
import { gitText, runGit } from './git.ts';
import { gitPath } from './names.ts';

/** The first with GIT_CONFIG_GLOBAL. */
const OLDEST_GIT = { major: 2, minor: 32 };

export interface Repository {
  root: string;
  gitFolder: string;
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

export async function locateCheckout(directory: string, revision: string, signal: AbortSignal): Promise<Checkout> {
  const project = await realpath(directory).catch((cause) => {
    throw new UsageError('usage', `the folder ${directory} does not exist`, { cause });
  });
  const [version, found] = await Promise.allSettled([requireGit(signal), findRepository(project, revision, signal)]);
  if (version.status === 'rejected') throw version.reason;
  if (found.status === 'rejected') throw found.reason;
  const root = found.value?.root ?? project;
  return { root, subfolder: gitPath(root, project), repository: found.value };
}

/** The repository that Git finds from `folder`. */
export async function openRepository(
  folder: string,
  revision: string,
  signal: AbortSignal,
): Promise<Repository | undefined> {
  const questions = ['--show-toplevel', '--git-dir', '--git-path', 'objects', '--show-object-format'];
  const { exitCode, stdout, stderr } = await runGit(
    { folder, signal },
    ['rev-parse', '--path-format=absolute', ...questions, '--quiet', '--verify', '--end-of-options', revision],
    { accept: [1, 128] },
  );
  const [root = '', gitFolder = '', objects = '', objectFormat = '', commit = ''] = stdout.toString().split('\n');
  if (!objectFormat.startsWith('sha')) {
    if (stderr.includes('not a git repository (or any')) return undefined;
    throw new EnvironmentError('git', `Git cannot read the repository in ${folder}\n${stderr.trim()}`);
  }
  const isFound = exitCode === 0 && /^[0-9a-f]+$/.test(commit);
  return { root: await realpath(root), gitFolder, objects, objectFormat, commit: isFound ? commit : undefined };
}

async function findRepository(project: string, revision: string, signal: AbortSignal): Promise<Repository | undefined> {
  // Git's own search would also accept a bare repository among the tracked files, and obey its configuration.
  const top = findRepositoryRoot(project);
  if (top === undefined) return undefined;
  const [repository, ignored] = await Promise.all([
    openRepository(top, revision, signal),
    top === project
      ? undefined
      : runGit({ folder: top, signal }, ['check-ignore', '--quiet', `./${gitPath(top, project)}/`], {
          accept: [1, 128],
        }),
  ]);
  return repository && isInside(repository.root, project) && ignored?.exitCode !== 0 ? repository : undefined;
}

async function requireGit(signal: AbortSignal): Promise<void> {
  const answer = await gitText({ folder: '.', signal }, ['version']).catch((cause) => {
    if (!(cause instanceof EnvironmentError)) throw cause;
    throw new EnvironmentError(
      'git',
      `Git is not installed, or does not start\n${cause.message.replace(/^.*\n/, '')}`,
      {
        fix: 'Install Git from https://git-scm.com/downloads and open a new terminal.',
        cause,
      },
    );
  });
  const [major = 0, minor = 0] = (answer.match(/\d+/g) ?? []).map(Number);
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return;
  throw new EnvironmentError('git', `${answer} is too old`, {
    fix: `Install Git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later.`,
  });
}

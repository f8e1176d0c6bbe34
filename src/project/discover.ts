import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import { findRepositoryRoot, findUpward, isInside, realPath, toolkitRoot } from '../host/folders.ts';
import { CONFIG_FILE } from './config.ts';
import { findFile } from './files.ts';
import { isLangBot } from './langbot.ts';

export const EXAMPLE_PROJECT = path.join(toolkitRoot, 'examples', 'notes');

export interface Whereabouts {
  /** `--project`. */
  named?: string | undefined;
  cwd: string;
  /** The one chosen in `contract setup`. */
  chosen?: string | undefined;
}

export function isProject(folder: string): boolean {
  return findFile(folder, CONFIG_FILE) !== undefined || isLangBot(folder);
}

/** The project's folder. The example never stands in for a project of the user's. */
export function findProject({ named, cwd, chosen }: Whereabouts): string {
  if (named !== undefined) return requireProject(path.resolve(cwd, named), 'Describe its suites with: contract init');
  const nearest = findUpward(realPath(cwd), isProject);
  if (nearest) return nearest;
  if (!isInToolkit(cwd)) {
    throw new UsageError('no-project', `no ${CONFIG_FILE} and no LangBot checkout in ${cwd} or above it`, {
      fix: 'Name a project with --project DIR, or describe this one with: contract init\nTo run the jobs of its workflows instead: contract check',
    });
  }
  return requireProject(chosen ?? EXAMPLE_PROJECT, 'Choose another project with: contract setup');
}

/** As `findProject`, but jobs need no configuration: a repository without any is a project too. */
export function findProjectOrRepository(whereabouts: Whereabouts): string {
  const { named, cwd, chosen } = whereabouts;
  const folder = path.resolve(cwd, named ?? '.');
  const takesChosen = named === undefined && chosen !== undefined && isInToolkit(cwd);
  if (takesChosen || !existsSync(folder)) return findProject(whereabouts);
  const start = realPath(folder);
  const root = findRepositoryRoot(start);
  const nearest = findUpward(start, (each) => each === root || isProject(each));
  if (nearest) return nearest;
  throw new UsageError('no-project', `${start} is not in a Git repository, and has no ${CONFIG_FILE}`, {
    fix: 'Run this in a clone of the project, or name one with --project DIR.',
  });
}

/** Someone's own repository that was cloned inside ours is not ours. */
export function isInToolkit(cwd: string): boolean {
  const [toolkit, here] = [realPath(toolkitRoot), realPath(cwd)];
  const repository = findUpward(here, (folder) => folder === toolkit || existsSync(path.join(folder, '.git')));
  return isInside(toolkit, here) && repository === toolkit;
}

function requireProject(folder: string, fix: string): string {
  if (!existsSync(folder)) throw new UsageError('no-project', `the project folder ${folder} does not exist`);
  if (isProject(folder)) return realPath(folder);
  throw new UsageError('no-project', `${folder} has no ${CONFIG_FILE} and is not a LangBot checkout`, { fix });
}

import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { hasCode, messageOf, UsageError } from '../errors.ts';
import { findRepositoryRoot, findUpward, isInside, realPath } from '../host/folders.ts';
import { RECEIPT_FILE } from '../report/receipt.ts';
import type { Session } from '../session/session.ts';
import { removeEarlierArtifacts } from './written.ts';

/** What a shell changed and did not apply. It may be the only copy, so it is never removed for you. */
export const PATCH_SUFFIX = '.patch';

const RUNS_FOLDER = '.contract';
const KEPT_RUNS = 20;
const RUN_NAME = /^\d{8}T\d{6}Z-\w{6}$/;
// A run without a receipt may still be going.
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** Where this run's receipt, logs and artifacts go. */
export function createRunFolder(session: Session): string {
  const { options, project } = session;
  try {
    return options.artifacts
      ? prepareNamedFolder(path.resolve(options.artifacts), project.directory)
      : createInProject(session);
  } catch (cause) {
    // Node's recursive mkdir reports a read-only disk as ENOENT.
    if (!hasCode(cause, 'EROFS', 'ENOENT', 'EACCES', 'EPERM', 'ENOTDIR', 'EEXIST')) throw cause;
    throw new UsageError('artifacts', `cannot write the results of the run: ${messageOf(cause)}`, {
      fix: 'Name a folder that you can write to: --artifacts DIR',
      cause,
    });
  }
}

function createInProject({ project, onClose }: Session): string {
  const parent = requireRealFolder(path.join(project.directory, RUNS_FOLDER));
  try {
    writeFileSync(path.join(parent, '.gitignore'), '*\n', { flag: 'wx' });
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  onClose(() => removeOldRuns(project.directory));
  return mkdtempSync(path.join(parent, `${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-`));
}

export function createSuiteFolder(runFolder: string, label: string): string {
  return requireRealFolder(path.join(runFolder, label));
}

/** Undefined if there is nothing. A link to a folder is not a folder. */
export function isRealFolder(folder: string): boolean | undefined {
  return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
}

function prepareNamedFolder(folder: string, projectDirectory: string): string {
  const repository = findRepositoryRoot(projectDirectory) ?? projectDirectory;
  // The user chose the name, but the checkout chose what that name leads to inside it.
  const link = findUpward(folder, (step) => {
    const isLink = lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink();
    return Boolean(isLink) && isInside(repository, realPath(path.dirname(step)));
  });
  if (link) throw linkedFolder(link);
  mkdirSync(folder, { recursive: true });
  // If this run is killed, an earlier green receipt must not pass for its own.
  rmSync(path.join(folder, RECEIPT_FILE), { force: true });
  removeEarlierArtifacts(folder);
  return folder;
}

function requireRealFolder(folder: string): string {
  if (isRealFolder(folder) === false) throw linkedFolder(folder);
  mkdirSync(folder, { recursive: true });
  return folder;
}

function linkedFolder(folder: string): UsageError {
  return new UsageError('artifacts', `${folder} is a link or a file, and artifacts need a real folder`, {
    fix: 'Remove it, or name another folder with --artifacts DIR.',
  });
}

export interface RunFolder {
  folder: string;
  /** Whether it may go: its run is over, and it holds no patch. */
  isRemovable: boolean;
}

/** The runs that a project keeps, the oldest first. */
export function listRuns(projectDirectory: string): RunFolder[] {
  const parent = path.join(projectDirectory, RUNS_FOLDER);
  const names = isRealFolder(parent) ? readdirSync(parent).filter((name) => RUN_NAME.test(name)) : [];
  const folders = names.sort().map((name) => path.join(parent, name));
  return folders.filter(isRealFolder).map((folder) => ({
    folder,
    get isRemovable() {
      const age = Date.now() - lstatSync(folder).mtimeMs;
      return (existsSync(path.join(folder, RECEIPT_FILE)) || age > ABANDONED_AFTER_MS) && !holdsPatch(folder);
    },
  }));
}

async function removeOldRuns(projectDirectory: string): Promise<void> {
  for (const run of listRuns(projectDirectory).slice(0, -KEPT_RUNS)) {
    if (run.isRemovable) await rm(run.folder, { recursive: true, force: true });
  }
}

function holdsPatch(run: string): boolean {
  return readdirSync(run).some((name) => name.endsWith(PATCH_SUFFIX));
}

import { lstatSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { writeAtomically } from '../../host/atomic-write.ts';
import { isInside } from '../../host/folders.ts';
import { type Git, gitText, runGit } from '../git.ts';
import type { Repository } from '../repository.ts';
import { isOurScript, lineForOtherHook, OPT_IN, type Starter, scriptOf, startsUs } from './script.ts';

export interface HookFile {
  file: string;
  /** Whether other repositories may run it too, as with a global core.hooksPath. */
  isShared: boolean;
  state: 'absent' | 'ours' | 'calls-us' | 'foreign';
}

export async function findHook(git: Git, { root, commonFolder }: Repository): Promise<HookFile> {
  const withHooks = { ...git, config: { 'core.hooksPath': undefined } };
  const folder = path.resolve(root, await gitText(withHooks, ['rev-parse', '--git-path', 'hooks']));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UsageError('hook', `hooks are turned off: ${folder} is not a folder`, {
      fix: 'See where that is set with: git config --show-origin core.hooksPath',
    });
  }
  const file = path.join(folder, 'pre-push');
  return { file, isShared: !isInside(root, folder) && !isInside(commonFolder, folder), state: stateOf(file) };
}

export async function installHook(git: Git, { file, isShared, state }: HookFile, starter: Starter): Promise<void> {
  if (state === 'foreign') {
    throw new UsageError('hook', `${file} is another hook, and was left as it is`, {
      fix: `Add this line near the top of it, or of the shell script that it runs:\n${lineForOtherHook(starter)}`,
    });
  }
  if (isShared) await runGit(git, ['config', '--local', OPT_IN, 'true']);
  mkdirSync(path.dirname(file), { recursive: true });
  writeAtomically(file, scriptOf(starter, isShared), 0o755);
}

/** A shared hook stays for the other repositories, and does nothing in this one. */
export async function removeHook(git: Git, { file, isShared }: HookFile): Promise<void> {
  if (isShared) await runGit(git, ['config', '--local', '--unset-all', OPT_IN], { accept: [5] });
  else rmSync(file);
}

function stateOf(file: string): HookFile['state'] {
  const link = lstatSync(file, { throwIfNoEntry: false });
  if (!link) return 'absent';
  const text = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '';
  if (link.isFile() && isOurScript(text)) return 'ours';
  return startsUs(text) ? 'calls-us' : 'foreign';
}

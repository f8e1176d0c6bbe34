import path from 'node:path';
import { text } from 'node:stream/consumers';
import { UsageError } from '../../errors.ts';
import { type Git, gitText } from '../../git/git.ts';
import { findHook, installHook, removeHook } from '../../git/hook/install.ts';
import { listPushed } from '../../git/hook/pushed.ts';
import { starterOf } from '../../git/hook/script.ts';
import { gitIn, locateCheckout } from '../../git/repository.ts';
import { currentHost } from '../../host/host.ts';
import { findProjectOrRepository } from '../../project/discover.ts';
import type { Flags } from '../flags.ts';
import { type Invocation, print, refuseFlags } from '../invocation.ts';

export interface HookOptions {
  remove?: boolean;
  /** Set by the hook itself: the remote that is pushed to. */
  run?: string;
}

const INCOMPLETE = 4;

export async function hook(invocation: Invocation, { remove, run }: HookOptions): Promise<number> {
  const { flags, program, signal } = invocation;
  refuseFlags(invocation, 'hook', ['ref', 'collectOnly', 'env', 'artifacts', 'shellOnFailure', 'allowDocker', 'setup']);
  const host = currentHost();
  const project = findProjectOrRepository({ named: flags.project, cwd: process.cwd() });
  const { root, subfolder, repository } = await locateCheckout(project, 'HEAD', { host, signal });
  if (!repository) throw new UsageError('usage', `${project} is not in a Git repository`, { fix: 'Run `git init`.' });
  const git = gitIn(root, { host, signal });
  if (run !== undefined) return checkPush(invocation, git, run, path.join(root, subfolder));

  const found = await findHook(git, repository);
  const { file, state } = found;
  const report = (installed: boolean, message: string) => {
    print(invocation, { format: 1, hook: { file, installed } }, `${message}\n`);
    return 0;
  };
  if (state === 'calls-us') {
    if (!remove) return report(true, `${file} already checks each push.`);
    throw new UsageError('hook', `${file} is another hook, and was left as it is`, {
      fix: 'Delete its line that has `hook --run`.',
    });
  }
  if (remove) {
    if (state !== 'ours') return report(false, 'The hook is not installed.');
    await removeHook(git, found);
    return report(false, found.isShared ? `${file} no longer checks this repository.` : `Removed ${file}`);
  }
  // Git starts a hook in the root of whichever worktree pushes.
  const kept = [...(subfolder ? [`--project=${subfolder}`] : []), ...flagsForCheck(flags)];
  await installHook(git, found, starterOf(program, kept, host.platform));
  return report(
    true,
    `Installed ${file}\n\`git push\` now checks the commits first. To skip that once: git push --no-verify`,
  );
}

async function checkPush(invocation: Invocation, git: Git, remote: string, project: string): Promise<number> {
  const { flags, out } = invocation;
  for (const { commit, name } of await listPushed(git, remote, await text(process.stdin))) {
    const shown = `${name} (${commit.slice(0, 8)})`;
    if (!(await gitText(git, ['ls-tree', commit, '.github/workflows']))) {
      out.write(`${shown} has no workflows, so there is nothing to check.\n`);
      continue;
    }
    out.write(`Checking ${shown} before it is pushed\n`);
    const { check } = await import('./check.ts');
    const status = await check({ ...invocation, flags: { ...flags, project, ref: commit } }, [], {}).catch((error) => {
      out.write(describeRefusal(shown, undefined));
      throw error;
    });
    if (status === INCOMPLETE) out.write(`Some jobs cannot run here, so CI may still fail. Pushing ${shown} anyway.\n`);
    else if (status !== 0) {
      out.write(describeRefusal(shown, status));
      return status;
    }
  }
  return 0;
}

function describeRefusal(commit: string, status: number | undefined): string {
  const outcome = status === 1 ? 'would fail in CI' : 'could not be checked';
  return `Nothing is pushed: ${commit} ${outcome}. To push anyway: git push --no-verify\n`;
}

/** The flags that the hook keeps, for each `check`. */
function flagsForCheck({ base, python, jobs, platform, merge, refresh, verbose }: Flags): string[] {
  const values = Object.entries({ base, python, jobs, platform }).filter(([, value]) => value !== undefined);
  const switches = Object.entries({ 'no-merge': merge === false, refresh, verbose }).filter(([, isOn]) => isOn);
  return [...values.map(([name, value]) => `--${name}=${value}`), ...switches.map(([name]) => `--${name}`)];
}

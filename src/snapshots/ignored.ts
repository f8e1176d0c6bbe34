import { existsSync } from 'node:fs';
import path from 'node:path';
import { removeFolder } from '../git/cache.ts';
import type { GitContext } from '../git/context.ts';
import { type Git, gitRecords } from '../git/git.ts';
import { fromRaw, gitPath } from '../git/names.ts';
import { gitIn, locateCheckout } from '../git/repository.ts';
import { createRepository, nameStore } from '../git/store.ts';
import { isInside } from '../host/folders.ts';
import { openSubmodule } from './capture/submodules.ts';
import { adoptFolder } from './capture/untracked.ts';

export interface WatchTargets {
  isIgnored(absolutePath: string): boolean;
}

/** What a watcher can leave alone. It knows the ignored paths that exist now, so list again after a change. */
export async function listWatchTargets(root: string, context: GitContext): Promise<WatchTargets> {
  const checkout = await locateCheckout(root, 'HEAD', context);
  const names = checkout.repository
    ? await listIgnored(gitIn(checkout.root, context))
    : await listIgnoredOutsideGit(checkout.root, context);
  const ignored = new Set(names.map((name) => name.normalize()));
  const real = path.join(checkout.root, checkout.subfolder);
  return {
    isIgnored(absolutePath) {
      // `root` may be spelt through a link, as macOS's temporary folder is.
      const file = isInside(root, absolutePath) ? path.join(real, path.relative(root, absolutePath)) : absolutePath;
      if (!isInside(checkout.root, file)) return false;
      const steps = gitPath(checkout.root, file).normalize().split('/');
      return steps.some((step, at) => step === '.git' || ignored.has(steps.slice(0, at + 1).join('/')));
    },
  };
}

async function listIgnoredOutsideGit(folder: string, context: GitContext): Promise<string[]> {
  const store = nameStore(context);
  try {
    createRepository(store.folder);
    return await listIgnored(adoptFolder(folder, store));
  } finally {
    await removeFolder(store.folder);
  }
}

/** "matching" names a folder only if a rule does, and not when it merely holds nothing but ignored files so far. */
async function listIgnored(git: Git): Promise<string[]> {
  const flags = ['--ignored=matching', '--untracked-files=all', '--ignore-submodules=all', '--no-renames'];
  const [status, staged] = await Promise.all([
    gitRecords(git, ['status', '--porcelain', '-z', ...flags]),
    gitRecords(git, ['ls-files', '-z', '--stage']),
  ]);
  const namesIn = (records: string[], pattern: RegExp) =>
    records.flatMap((record) => pattern.exec(record)?.[1] ?? []).map(fromRaw);
  const repositories = [...namesIn(staged, /^160000 [^\t]*\t(.*)$/s), ...namesIn(status, /^\?\? (.*)\/$/s)];
  const inner = await Promise.all(
    repositories.map(async (name) => {
      const folder = path.join(git.folder, name);
      if (!existsSync(path.join(folder, '.git')) || !(await openSubmodule(folder, 'HEAD', git))) return [];
      return (await listIgnored(gitIn(folder, git))).map((file) => `${name}/${file}`);
    }),
  );
  return [...namesIn(status, /^!! (.*?)\/?$/s), ...inner.flat()];
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError, UsageError } from '../errors.ts';
import { publish, removeFolder, scratchPath, sweepScratch, touch } from '../git/cache.ts';
import type { GitContext } from '../git/context.ts';
import { type Git, gitText } from '../git/git.ts';
import { runRemote } from '../git/remote.ts';
import { borrowObjects, createRepository } from '../git/store.ts';
import { digestOf } from '../host/digest.ts';
import { withoutCredentials } from '../host/secrets.ts';
import * as field from '../project/fields.ts';
import { storeTree } from '../snapshots/stored-tree.ts';
import { toSnapshot } from '../snapshots/tree-snapshot.ts';
import type { Snapshot } from '../snapshots/types.ts';

/** Servers that hand out branches and tags only, or no shallow history. */
const NEEDS_FULL_FETCH = /unadvertised object|does not support shallow/;

/** One commit of another repository. The network is used only the first time. */
export async function openCommit(repository: string, revision: string, context: GitContext): Promise<Snapshot> {
  const url = urlOf(repository);
  // With the URL in the key, knowing a commit's id is not enough to read it from the cache.
  const folder = path.resolve(context.cacheFolder, 'sources', `${digestOf(url)}-${revision}`);
  const fetchIt = () => download(url, revision, folder, context);
  const stored = await storeTree(withoutCredentials(url), context, async (store) => {
    const tree = (await treeIn(folder, revision, context)) ?? (await (context.aroundDownload?.(fetchIt) ?? fetchIt()));
    createRepository(store.folder);
    borrowObjects(store, path.join(folder, 'objects'));
    store.lenders.add(folder);
    return { tree, head: revision, submodules: [] };
  });
  return toSnapshot(stored);
}

/** The commit that a branch, a tag or a full commit id names now. */
export async function resolveRef(repository: string, ref: string, context: GitContext): Promise<string> {
  const id = field.commitId.safeParse(ref);
  if (id.success) return id.data;
  const url = urlOf(repository);
  const shown = withoutCredentials(url);
  const names = ref === 'HEAD' || ref.startsWith('refs/') ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
  const listing = await inScratch(context, (git) =>
    runRemote(git, ['ls-remote', '--', url, ...names.flatMap((name) => [name, `${name}^{}`])], `read ${shown}`),
  );
  const ids = new Map(listing.split('\n').map((line) => [line.slice(41), line.slice(0, 40)]));
  const [commit, other] = new Set(names.flatMap((name) => ids.get(`${name}^{}`) ?? ids.get(name) ?? []));
  if (other) {
    throw new UsageError('usage', `${shown} has both a branch and a tag "${ref}"`, {
      fix: `Name ${names.join(' or ')}.`,
    });
  }
  if (commit) return commit;
  throw new UsageError('usage', `${shown} has no branch or tag "${ref}"`, {
    fix: 'Name a branch, a tag, or a commit by all 40 digits of its id.',
  });
}

export function urlOf(repository: string): string {
  if (!field.repository.safeParse(repository).success) {
    throw new UsageError('config', `"${withoutCredentials(repository)}" is not owner/name, or an https or ssh URL`);
  }
  return repository.includes(':') ? repository : `https://github.com/${repository.replace(/\.git$/, '')}.git`;
}

/** The folder gets its name only when it is complete, so a download that is cut short leaves no trace in it. */
function download(url: string, revision: string, folder: string, context: GitContext): Promise<string> {
  const shown = withoutCredentials(url);
  return inScratch(context, async (git) => {
    const fetch = (args: string[]) =>
      runRemote(
        git,
        ['fetch', '--progress', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', ...args],
        `fetch ${revision} from ${shown}`,
      );
    await fetch(['--depth=1', '--', url, revision]).catch((error) => {
      if (!(error instanceof EnvironmentError && NEEDS_FULL_FETCH.test(error.message))) throw error;
      return fetch(['--', url, '+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']);
    });
    const tree = await treeIn(git.folder, revision, context);
    if (!tree) throw new UsageError('config', `${revision} is not a commit of ${shown}`);
    if (existsSync(folder) && !(await treeIn(folder, revision, context))) await removeFolder(folder);
    await publish(git.folder, folder);
    return tree;
  });
}

/** Undefined if the repository is gone or damaged, or if `revision` is no commit in it. */
async function treeIn(folder: string, revision: string, context: GitContext): Promise<string | undefined> {
  if (!touch(folder)) return undefined;
  const args = ['rev-parse', `${revision}^{commit}`, `${revision}^{tree}`];
  const [commit, tree] = (await gitText(gitIn(folder, context), args, { accept: [128] })).split('\n');
  return commit === revision && field.commitId.safeParse(tree).success ? tree : undefined;
}

async function inScratch<Result>(context: GitContext, use: (git: Git) => Promise<Result>): Promise<Result> {
  const parent = path.resolve(context.cacheFolder, 'sources');
  await sweepScratch(parent);
  const folder = scratchPath(parent);
  try {
    createRepository(folder);
    return await use(gitIn(folder, context));
  } finally {
    await removeFolder(folder);
  }
}

/** With the user's own settings and none of the checkout's. One pack is either all there or plainly gone. */
function gitIn(folder: string, { signal, host }: GitContext): Git {
  const config = { 'core.bare': 'true', 'fetch.unpackLimit': '1', 'fetch.writeCommitGraph': 'false' };
  return { folder, signal, host, env: { GIT_DIR: folder }, config };
}

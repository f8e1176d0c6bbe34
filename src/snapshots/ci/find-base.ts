import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { gitRecords, gitText } from '../../git/git.ts';
import { fromRaw } from '../../git/names.ts';
import { readCommit } from '../../git/objects.ts';
import { completePartialClone } from '../../git/partial-clone.ts';
import { gitIn, isShallow, type Repository } from '../../git/repository.ts';
import { takeSnapshot } from '../snapshot.ts';
import type { ProjectSnapshot } from '../types.ts';
import { withPointers } from './lfs.ts';
import { MAIN_REMOTES, type Refs, readRefs, splitBranch } from './refs.ts';
import { sourceOf } from './source.ts';
import { withGitlinks } from './submodules.ts';

/** The branch that a change is for. */
export interface Base {
  /** For showing, as in "origin/main". */
  ref: string;
  /** What a workflow's `branches` is matched with, as in "main". */
  branch: string;
  /** The remote that it is a branch of, if any. */
  remote: string | undefined;
  commit: string;
  /** ISO 8601, like `fetchedAt`. */
  committedAt: string;
  fetchedAt: string | undefined;
  /** From the merge base to the snapshot, uncommitted work included. A renamed file is there under both names. */
  changedFiles(): Promise<string[]>;
  /** The base's own files. They are disposed of with the snapshot that the base was found for. */
  snapshot(): Promise<ProjectSnapshot>;
}

/** `ref`, else upstream/HEAD, else origin/HEAD, as last fetched. Nothing is fetched here. */
export async function findBase(snapshot: ProjectSnapshot, ref: string | undefined): Promise<Base | undefined> {
  const { repository, context, stored, once } = sourceOf(snapshot);
  if (!repository?.commit) {
    if (ref === undefined) return undefined;
    const reason = repository ? 'the repository has no commit yet' : `${snapshot.root} is not in a Git repository`;
    throw new UsageError('usage', `--base ${ref}: ${reason}`, { fix: 'Run without --base.' });
  }
  const refs = await readRefs(snapshot);
  const named = ref === undefined ? defaultBase(refs) : await resolveBase(snapshot, refs, ref);
  if (!named) return undefined;
  const { name, commit } = named;
  const [{ time }, common] = await Promise.all([commitOf(snapshot, commit), mergeBases(snapshot, commit)]);
  const shown = name.replace(/^refs\/(heads|remotes|tags)\//, '');
  const [mergeBase] = common;
  if (!mergeBase) {
    // No pull request can be opened for a branch such as gh-pages.
    if (ref === undefined && !isShallow(repository)) return undefined;
    throw noCommonHistory(repository, shown);
  }
  const { remote, branch } = splitBranch(refs, name) ?? {
    branch: splitBranch(refs, defaultBase(refs)?.name ?? '')?.branch ?? shown,
  };
  const listChanges = async () => {
    await stored.ensure();
    await completePartialClone(repository, stored.store, ['--no-walk', '--filter=blob:none', mergeBase]);
    const trees = [mergeBase, await withPointers(snapshot, stored.store, await withGitlinks(snapshot))];
    return (await gitRecords(stored.store.git, ['diff-tree', '-r', '-z', '--name-only', ...trees])).map(fromRaw);
  };
  const takeBase = async () => {
    const taken = await takeSnapshot(path.join(snapshot.root, snapshot.subfolder), { ...context, ref: commit });
    stored.onDispose(taken.dispose);
    return taken;
  };
  return {
    ref: shown,
    branch,
    remote,
    commit,
    committedAt: new Date(time * 1000).toISOString(),
    fetchedAt: remote === undefined ? undefined : lastFetch(repository, name, remote, commit),
    changedFiles: () => once(`changes ${commit}`, listChanges),
    snapshot: () => once(`snapshot ${commit}`, takeBase),
  };
}

export function commitOf(snapshot: ProjectSnapshot, id: string) {
  const { context, once } = sourceOf(snapshot);
  return once(`commit ${id}`, () => readCommit(gitIn(snapshot.root, context), id));
}

/** The best common ancestors of `commit` and the commit that the snapshot started from. */
export function mergeBases(snapshot: ProjectSnapshot, commit: string): Promise<string[]> {
  const { context, stored, once } = sourceOf(snapshot);
  return once(`merge bases ${commit}`, async () => {
    if (stored.head === undefined) return [];
    if (stored.head === commit) return [commit];
    const args = ['merge-base', '--all', stored.head, commit];
    return (await gitText(gitIn(snapshot.root, context), args, { accept: [1] })).split('\n').filter(Boolean);
  });
}

function defaultBase({ all }: Refs) {
  const heads = MAIN_REMOTES.map((remote) => all.find(({ name }) => name === `refs/remotes/${remote}/HEAD`));
  const head = heads.find(Boolean);
  return head && { name: head.target || head.name, commit: head.id };
}

/** A branch that only a remote has may be named without the remote. */
async function resolveBase(snapshot: ProjectSnapshot, { all }: Refs, ref: string) {
  const git = gitIn(snapshot.root, sourceOf(snapshot).context);
  const ask = (...args: string[]) => gitText(git, ['rev-parse', '--quiet', '--verify', ...args], { accept: [1, 128] });
  const [commit, name] = await Promise.all([
    ask('--end-of-options', `${ref}^{commit}`),
    ask('--symbolic-full-name', '--end-of-options', ref),
  ]);
  if (/^[0-9a-f]+$/.test(commit)) return { name: name || ref, commit };
  for (const remote of MAIN_REMOTES) {
    const found = all.find((candidate) => candidate.name === `refs/remotes/${remote}/${ref}`);
    if (found) return { name: found.name, commit: found.id };
  }
  throw new UsageError('usage', `--base ${ref}: there is no such branch or commit`, {
    fix: 'Run `git fetch`, or name a branch that `git branch --all` lists.',
  });
}

function noCommonHistory(repository: Repository, base: string): UsageError {
  return isShallow(repository)
    ? new UsageError('usage', `this shallow clone does not reach the commit where your branch left ${base}`, {
        fix: 'Run `git fetch --unshallow`.',
      })
    : new UsageError('usage', `your branch and ${base} have no commit in common`, {
        fix: 'Name the branch that your change is for with --base.',
      });
}

/** A fetch that brings nothing new leaves only FETCH_HEAD, and a clone only the log of the remote's HEAD. */
function lastFetch({ gitFolder, commonFolder }: Repository, name: string, remote: string, commit: string) {
  const timeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const fetches = [gitFolder, commonFolder]
    .map((folder) => path.join(folder, 'FETCH_HEAD'))
    .filter((file) => timeOf(file) > 0 && readFileSync(file, 'latin1').includes(commit));
  const logs = [name, `refs/remotes/${remote}/HEAD`].map((ref) => path.join(commonFolder, 'logs', ref));
  const latest = Math.max(...[...fetches, ...logs].map(timeOf));
  return latest > 0 ? new Date(latest).toISOString() : undefined;
}

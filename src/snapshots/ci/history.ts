import { UsageError } from '../../errors.ts';
import { gitText } from '../../git/git.ts';
import { completePartialClone } from '../../git/partial-clone.ts';
import { isShallow } from '../../git/repository.ts';
import type { Store } from '../../git/store.ts';
import type { History } from '../stored-tree.ts';
import type { ProjectSnapshot } from '../types.ts';
import type { Base } from './find-base.ts';
import type { Merged } from './merge.ts';
import { mainRemote, parseRemoteUrl, type Refs, readRefs } from './refs.ts';
import { sourceOf } from './source.ts';

export interface FetchOptions {
  base?: Base | undefined;
  /** `fetch-depth: 0`: every commit, every tag, and the branches as origin/*. */
  history: boolean;
  /** `fetch-tags`: every tag, each with as much history as HEAD has. */
  tags: boolean;
  /** Any other `fetch-depth`. The default is 1. */
  depth?: number | undefined;
}

/** What actions/checkout would fetch besides the files of `head`. */
export async function chooseHistory(
  snapshot: ProjectSnapshot,
  store: Store,
  { head, isMerge }: Merged,
  { base, history, tags, depth = 1 }: FetchOptions,
): Promise<History> {
  const { repository, stored } = sourceOf(snapshot);
  const known = await readRefs(snapshot);
  const remote = mainRemote(known, base?.remote);
  const address = parseRemoteUrl(known.remotes.get(remote ?? ''));
  const origin = address && `https://${address.server}/${address.repository}`;
  const tagRefs = known.all.filter(({ name }) => (history || tags) && name.startsWith('refs/tags/'));
  const refs = Object.fromEntries(tagRefs.map(({ name, id }) => [name, id]));
  if (history) Object.assign(refs, branchesOf(known, remote, base));
  const madeFrom = [stored.head, isMerge ? base?.commit : undefined].filter((id) => id !== undefined);
  const common = { refs, origin, madeFrom, depth: history ? 0 : depth };
  if (!repository || (!history && depth === 1 && tagRefs.length === 0)) {
    return { ...common, commits: [head.id], shallow: [head.id] };
  }

  const tips = [head.id, ...Object.values(refs)];
  if (history && isShallow(repository)) throw tooShallow('the whole history (fetch-depth: 0)');
  const chosen = history ? { commits: undefined, shallow: [] } : await limitDepth(store, tips, depth);
  await completePartialClone(repository, store, chosen.commits ? ['--no-walk', ...chosen.commits] : tips);
  return { ...common, ...chosen };
}

/** In CI, `origin` is the repository that the pull request goes to. */
function branchesOf({ all }: Refs, remote: string | undefined, base: Base | undefined): Record<string, string> {
  const prefix = remote === undefined ? 'refs/heads/' : `refs/remotes/${remote}/`;
  const branches = all
    .filter(({ name }) => name.startsWith(prefix) && name !== `${prefix}HEAD`)
    .map(({ name, id }) => [name.slice(prefix.length), id] as const);
  // A base such as HEAD~2 is no branch.
  if (base && !/[\s~^:?*[\\]|@\{|\.\./.test(base.branch)) branches.push([base.branch, base.commit]);
  return Object.fromEntries(branches.map(([name, id]) => [`refs/remotes/origin/${name}`, id]));
}

async function limitDepth(store: Store, tips: string[], depth: number) {
  const list = (revisions: string[]) =>
    gitText(store.git, ['rev-list', '--no-walk=unsorted', '--parents', '--stdin'], {
      input: `${revisions.join('\n')}\n`,
    });
  const commits = new Set<string>();
  let level: string[] = [];
  for (let next = tips, left = depth; left > 0; left--) {
    const rows = next.length > 0 ? (await list(next)).split('\n').map((line) => line.split(' ')) : [];
    level = rows.map(([id]) => id as string);
    if (level.length === 0) break;
    for (const id of level) commits.add(id);
    next = rows.flatMap((row) => row.slice(1)).filter((id) => !commits.has(id));
  }
  // A shallow clone may end sooner.
  const ends = store.shallow.filter((id) => commits.has(id) && !level.includes(id));
  if (ends.length > 0) throw tooShallow(`${depth} commits of history (fetch-depth: ${depth})`);
  return { commits: [...commits], shallow: level };
}

function tooShallow(needed: string): UsageError {
  return new UsageError('usage', `CI checks out ${needed}, and this clone is shallow`, {
    fix: 'Run `git fetch --unshallow --tags`.',
  });
}

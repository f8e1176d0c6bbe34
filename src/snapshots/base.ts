import type { Base } from './ci/find-base.ts';
import { mainRemote, parseRemoteUrl, readRefs, splitBranch } from './ci/refs.ts';
import { sourceOf } from './ci/source.ts';
import type { ProjectSnapshot } from './types.ts';

// A snapshot as a pull request. The rest of the program needs nothing else from ci/.

export { type CheckoutOptions, type CiCheckout, checkoutAsCi, checkoutLike } from './ci/checkout.ts';
export { type Base, findBase } from './ci/find-base.ts';

export interface Head {
  /** Undefined for a commit that is the tip of no branch. */
  branch: string | undefined;
  /** The `owner/name` of the repository that a pull request would go to. Undefined if no remote's URL has one. */
  repository: string | undefined;
}

/** The names that GitHub's variables need. */
export async function describeHead(snapshot: ProjectSnapshot, base?: Base): Promise<Head> {
  const { ref, stored } = sourceOf(snapshot);
  const refs = await readRefs(snapshot);
  const tips = refs.all.filter(
    ({ name, id, target }) => id === stored.head && !target && !name.startsWith('refs/tags/'),
  );
  const tip =
    tips.find(({ name }) => [ref, `refs/heads/${ref}`, `refs/remotes/${ref}`].includes(name)) ??
    tips.find(({ isCheckedOut }) => isCheckedOut) ??
    tips[0];
  return {
    branch: tip && splitBranch(refs, tip.name)?.branch,
    repository: parseRemoteUrl(refs.remotes.get(mainRemote(refs, base?.remote) ?? ''))?.repository,
  };
}

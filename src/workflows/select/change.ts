import { UsageError } from '../../errors.ts';
import type { Session } from '../../session/session.ts';
import { type Base, type CiCheckout, checkoutAsCi, describeHead, findBase } from '../../snapshots/base.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';
import { oneLine } from '../unread.ts';
import type { PullRequest } from './github.ts';

const MAX_SHOWN = 20;

/** The session's snapshot as a pull request. */
export interface Change {
  base: Base | undefined;
  /** Whether `snapshot` is the merge with the base. */
  merged: boolean;
  /** What CI checks out, without history. */
  snapshot: ProjectSnapshot;
  pullRequest: PullRequest;
}

/** It throws if the merge has conflicts, since GitHub then runs nothing. */
export function changeOf(session: Session, merge = session.options.merge !== false): Promise<Change> {
  return session.once(`change ${merge}`, async () => {
    const own = await session.snapshot;
    const base = await findBase(own, session.options.base);
    const checkout = await checkoutAsCi(own, { base: merge ? base : undefined, history: false, tags: false });
    if (base && checkout.conflicts.length > 0) throw conflictWith(base, checkout.conflicts);
    const pullRequest = await pullRequestOf(session, checkout, base);
    return { base, merged: merge && base !== undefined, snapshot: checkout.snapshot, pullRequest };
  });
}

export async function pullRequestOf(
  session: Session,
  { snapshot, tip }: CiCheckout,
  base: Base | undefined,
): Promise<PullRequest> {
  const own = await session.snapshot;
  const head = await describeHead(own, base);
  return {
    repository: head.repository ?? `local/${session.project.name.replace(/[^\w.-]+/g, '-')}`,
    sha: snapshot.head ?? tip,
    head: { ref: head.branch ?? 'change', sha: tip },
    base: { ref: base?.branch ?? head.branch ?? 'main', sha: base?.commit ?? own.head ?? tip },
    title: 'A change',
  };
}

function conflictWith({ ref }: Base, files: string[]): UsageError {
  const lines = [
    `your change conflicts with ${ref}, so CI would run nothing`,
    ...files.slice(0, MAX_SHOWN).map((file) => oneLine(file, 200)),
    ...(files.length > MAX_SHOWN ? [`… and ${files.length - MAX_SHOWN} more`] : []),
  ];
  return new UsageError('conflict', lines.join('\n'), {
    fix: `Merge or rebase on ${ref}, or test your change alone with --no-merge.`,
  });
}

import type { SuitePlan } from '../project/plan.ts';
import type { MergedBase } from '../report/receipt.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { MirroredJob } from '../workflows/mirrored-job.ts';
import { filesOf } from './drift.ts';
import type { Prepared } from './runnable.ts';

const MAX_SHOWN = 5;

export interface AsInCi extends Pick<Prepared, 'session' | 'plan' | 'env'> {
  mergedWith?: MergedBase | undefined;
  differences: string[];
}

/** What a suite takes from the job that it mirrors: the merge, the history, the variables and its way with uv.lock. */
export async function asInCi(session: ConnectedSession, plan: SuitePlan, mayMerge: boolean): Promise<AsInCi> {
  const unchanged = { session, plan, env: {}, differences: [] };
  if (!plan.suite.job) return unchanged;
  const [{ mirroredJob }, { checkoutAsCi, findBase }, { githubContext, githubVariables }, { pullRequestOf }, own] =
    await Promise.all([
      import('../workflows/mirrored-job.ts'),
      import('../snapshots/base.ts'),
      import('../workflows/select/github.ts'),
      import('../workflows/select/change.ts'),
      session.snapshot,
    ]);
  const job = await mirroredJob(filesOf(own), plan.suite);
  // Drift says why the job cannot be read.
  if (!job) return { ...unchanged, env: { GITHUB_ACTIONS: 'true' } };

  const base = job.isOnPullRequest && mayMerge ? await findBase(own, session.options.base) : undefined;
  const { depth, tags } = job.history;
  const checkout = await checkoutAsCi(own, { base, history: depth === 0, depth, tags });
  const isMerged = base && checkout.conflicts.length === 0;
  // A shell's `git diff` should show the user's edits, which the checkout of a pull request has as a commit.
  const snapshot = base || depth !== 1 || tags ? checkout.snapshot : own;
  const pullRequest = await pullRequestOf(session, { ...checkout, snapshot }, base);
  const github = githubContext(pullRequest, job.workflow, job.id);
  // A suite has no runner, so nothing is at the paths that these would name.
  const { GITHUB_EVENT_PATH, RUNNER_TOOL_CACHE, ...variables } = githubVariables(github, session.platform);
  return {
    session: { ...session, snapshot: Promise.resolve(snapshot) },
    plan: withStaleLock(plan, job),
    env: { ...variables, RUNNER_TEMP: '/tmp' },
    mergedWith: isMerged ? { ref: base.ref, commit: base.commit, committedAt: base.committedAt } : undefined,
    differences:
      base && !isMerged
        ? [describeConflict(base.ref, checkout.conflicts)]
        : job.isOnPullRequest && !base
          ? [describeUnmerged(mayMerge)]
          : [],
  };
}

function withStaleLock(plan: SuitePlan, { staleLock }: MirroredJob): SuitePlan {
  const { python } = plan;
  if (python?.installer.kind !== 'uv' || python.installer.isStaleLockChosen || !staleLock) return plan;
  return { ...plan, python: { ...python, installer: { ...python.installer, staleLock } } };
}

function describeConflict(ref: string, files: string[]): string {
  const more = files.length > MAX_SHOWN ? ` and ${files.length - MAX_SHOWN} more` : '';
  return `not merged with ${ref}, which conflicts in ${files.slice(0, MAX_SHOWN).join(', ')}${more}`;
}

function describeUnmerged(mayMerge: boolean): string {
  return `not merged with a base${mayMerge ? ': there is no origin/HEAD, so name one with --base' : ''}`;
}

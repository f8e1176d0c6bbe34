import { SuiteFailure } from '../errors.ts';
import type { GitContext } from '../git/context.ts';
import { validate } from '../host/documents.ts';
import { withoutCredentials } from '../host/secrets.ts';
import * as field from '../project/fields.ts';
import type { SourceConfig } from '../project/schema.ts';
import type { ProjectSnapshot, Snapshot } from '../snapshots/types.ts';
import { openCommit } from './fetch.ts';
import { describeFaults, IN_TREE, measureFiles, readLock, type SourceLock } from './source-lock.ts';

/** `repository` is for showing: it holds no password. The caller disposes of `snapshot`. */
export type OpenSource = { repository: string | undefined; revision: string; verifiedFiles: number } & (
  | { kind: 'external'; snapshot: Snapshot }
  | { kind: 'in-tree'; root: string }
);

/** Fetches a source if need be, and checks every digest of its lock. */
export async function openSource(
  name: string,
  source: SourceConfig,
  project: ProjectSnapshot,
  context: GitContext,
): Promise<OpenSource> {
  if (!('lock' in source)) {
    const revision = validate(field.commitId, source.revision, `sources.${name}.revision`);
    const snapshot = await openCommit(source.repository, revision, context);
    return {
      kind: 'external',
      repository: withoutCredentials(source.repository),
      revision,
      verifiedFiles: 0,
      snapshot,
    };
  }

  const lock = await readLock(name, source.lock, project);
  const repository = lock.repository && withoutCredentials(lock.repository);
  const pin = { repository, revision: lock.revision, verifiedFiles: lock.digests.size };
  if (lock.kind === IN_TREE) {
    await verify(name, lock, project, lock.root);
    return { kind: IN_TREE, ...pin, root: lock.root };
  }
  const snapshot = await openCommit(lock.repository, lock.revision, context);
  await verify(name, lock, snapshot, '').catch(async (error) => {
    await snapshot.dispose();
    throw error;
  });
  return { kind: 'external', ...pin, snapshot };
}

async function verify(name: string, lock: SourceLock, snapshot: Snapshot, root: string): Promise<void> {
  const measurements = await measureFiles(snapshot, root, [...lock.digests.keys()]);
  const faults = [...measurements].flatMap(([file, found]): [string, string][] => {
    const locked = lock.digests.get(file) ?? '';
    if ('problem' in found) return [[file, found.problem]];
    return found.digest === locked ? [] : [[file, `locked ${locked.slice(0, 8)}…  found ${found.digest.slice(0, 8)}…`]];
  });
  if (faults.length === 0) return;
  throw new SuiteFailure('source-mismatch', `source "${name}" does not match its lock\n${describeFaults(faults)}`, {
    fix:
      lock.kind === IN_TREE
        ? `To accept the files as they are: contract pin ${name} ${IN_TREE}`
        : `To accept a newer revision: contract pin ${name} <ref>`,
  });
}

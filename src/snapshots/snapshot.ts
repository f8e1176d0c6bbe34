import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import type { GitContext } from '../git/context.ts';
import { describeNames, toRaw } from '../git/names.ts';
import { type Checkout, locateCheckout } from '../git/repository.ts';
import { createStore } from '../git/store.ts';
import { captureTree, type Findings, noFindings } from './capture/capture.ts';
import { resolveExcluded } from './capture/untracked.ts';
import { rememberSource } from './ci/source.ts';
import { storeTree } from './stored-tree.ts';
import { toSnapshot } from './tree-snapshot.ts';
import type { ProjectSnapshot } from './types.ts';

export interface SnapshotOptions extends GitContext {
  /** A commit to take in place of the working tree. */
  ref?: string | undefined;
  /** Absolute folders whose untracked files stay out. */
  exclude?: string[] | undefined;
  /** Content that replaces files, by their path from the repository's root, as if it were saved there. */
  overlay?: Record<string, Buffer> | undefined;
}

/** Records what Git would commit now, without changing the checkout or its .git. */
export async function takeSnapshot(projectDirectory: string, options: SnapshotOptions): Promise<ProjectSnapshot> {
  const { ref, overlay } = options;
  const checkout = await locateCheckout(projectDirectory, `${ref ?? 'HEAD'}^{commit}`, options);
  const { root, subfolder, repository } = checkout;
  if (ref !== undefined && !repository?.commit) {
    const reason = repository ? 'there is no such commit' : `${root} is not in a Git repository`;
    throw new UsageError('usage', `--ref ${ref}: ${reason}`, {
      fix: repository ? 'Name a branch, tag or commit that this clone has fetched.' : 'Run without --ref.',
    });
  }
  const findings = noFindings();
  const stored = await storeTree(root, options, async (store) => {
    createStore(store, repository?.objectFormat);
    const exclude = resolveExcluded([options.cacheFolder, ...(options.exclude ?? [])], path.join(root, subfolder));
    const job = { store, isCommitted: ref !== undefined, exclude, findings };
    return { ...(await captureTree({ root, repository, prefix: '', overlay }, job)), head: repository?.commit };
  });
  const differences = describeDifferences(checkout, findings, options);
  const context = { cacheFolder: options.cacheFolder, signal: options.signal, host: options.host };
  const source = { repository, context, stored, ref, lfsFiles: ref === undefined ? findings.lfs : [] };
  return rememberSource({ ...toSnapshot(stored), root, subfolder, differences }, source);
}

function describeDifferences({ repository }: Checkout, findings: Findings, options: SnapshotOptions): string[] {
  const isCommitted = options.ref !== undefined;
  // CI never reads our own files.
  const withoutOurs = (names: string[]) => names.filter((name) => !/(^|\/)contracts\.(toml|lock)$/.test(name)).sort();
  const isMerging = repository && !isCommitted && existsSync(path.join(repository.gitFolder, 'MERGE_HEAD'));
  const lfsState = isCommitted ? 'as a pointer, without the data' : 'as on disk (CI has the data only with lfs: true)';
  return [
    ...(repository ? [] : ['the project is not in a Git repository']),
    ...(repository && !repository.commit ? ['the repository has no commit yet'] : []),
    ...(isMerging ? ['a merge is in progress'] : []),
    ...describeNames('uncommitted change', withoutOurs(findings.changed)),
    ...describeNames('untracked file', withoutOurs(findings.untracked)),
    ...describeNames('proposed change', Object.keys(options.overlay ?? {}).map(toRaw)),
    ...describeNames('submodule', findings.uninitialised.sort(), ' not initialised, and so empty'),
    ...describeNames('folder', findings.nested.sort(), ' left out, being a repository but no submodule'),
    ...describeNames('Git LFS file', findings.lfs.sort(), ` ${lfsState}`),
  ];
}

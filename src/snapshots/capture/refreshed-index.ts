import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { keepRecent, publish, removeFolder, scratchPath, touch } from '../../git/cache.ts';
import { type Git, runGit } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { type Store, withEnv } from '../../git/store.ts';
import { digestOf } from '../../host/digest.ts';
import { listDoubtful, SECOND, statOf } from './hidden-edits.ts';
import { type DatedIndex, forgetStats, readIndex, timesOf, writeIndex } from './index-file.ts';

/** Reading this many files again costs about as much as a refresh. */
const TOLERATED = 200;
const SAMPLES = 32;

/**
 * In a fresh clone or a copied checkout, Git reads files again and again until some command refreshes the index. We
 * may not write to that one, so we keep a refreshed copy for as long as the user's stays the same.
 */
export async function preferRefreshed(
  original: DatedIndex,
  repository: Repository,
  git: Git,
  store: Store,
): Promise<DatedIndex> {
  const { platform } = git.host;
  if (!isStale(original, repository.root, platform)) return original;
  const parent = path.dirname(store.folder);
  const prefix = `index-${digestOf(repository.root).slice(0, 12)}-`;
  const folder = path.join(parent, prefix + createHash('sha1').update(original.bytes).digest('hex'));
  const kept = touch(folder) ? readIndex(path.join(folder, 'index'), repository.objectFormat) : undefined;
  if (kept && !isStale(kept, repository.root, platform)) return kept;

  const scratch = scratchPath(parent);
  const file = path.join(scratch, 'index');
  mkdirSync(scratch);
  try {
    const startedNs = BigInt(Date.now() - 20) * 1_000_000n;
    forgetStats(original, listDoubtful(original, repository.root, platform));
    writeIndex(file, original);
    const flags = ['-q', '--ignore-submodules', '--ignore-missing', '--refresh', '--force-write-index'];
    await runGit(withEnv(git, { GIT_INDEX_FILE: file }), ['update-index', ...flags]);
    // It vouches for no moment after Git began to look.
    const refreshed = { ...(readIndex(file, repository.objectFormat) ?? original), writtenNs: startedNs };
    writeIndex(file, refreshed);
    if (kept) await removeFolder(folder);
    await publish(scratch, folder).catch(() => undefined);
    await keepRecent(parent, prefix, 1);
    return refreshed;
  } finally {
    await removeFolder(scratch);
  }
}

function isStale(index: DatedIndex, root: string, platform: NodeJS.Platform): boolean {
  const { entries } = index;
  if (entries.length <= TOLERATED) return false;
  const writtenSecond = Number(index.writtenNs / SECOND);
  const tooRecent = entries.filter((entry) => timesOf(index, entry).modifiedSecond >= writtenSecond);
  if (tooRecent.length > TOLERATED) return true;
  const step = Math.floor(entries.length / SAMPLES);
  const outdated = entries.filter((entry, at) => {
    const stats = at % step === 0 && !entry.isSkipped ? statOf(root, entry) : undefined;
    if (!stats) return false;
    const { changedSecond, modifiedSecond } = timesOf(index, entry);
    const isMoved = platform !== 'win32' && Number(stats.ctimeNs / SECOND) !== changedSecond;
    return isMoved || Number(stats.mtimeNs / SECOND) !== modifiedSecond;
  });
  return outdated.length > SAMPLES / 2;
}

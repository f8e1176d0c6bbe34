import { randomBytes } from 'node:crypto';
import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { PATCH_SUFFIX } from '../../artifacts/run-folder.ts';
import { messageOf } from '../../errors.ts';
import { quoteWord } from '../../host/quote.ts';
import type { Session } from '../../session/session.ts';
import { takeSnapshot } from '../../snapshots/snapshot.ts';
import type { ShellChanges } from './changes.ts';
import { applyChanges, type FileChange, joinPatches, splitPatch } from './patch.ts';

const MAX_LISTED = 20;

/** Applies a shell's changes to the checkout if the user wants that, and keeps the rest as patches in `folder`. */
export async function settleChanges(
  session: Session,
  { current, replaced }: ShellChanges,
  folder: string,
  isAsked: boolean,
): Promise<void> {
  const say = (message: string) => session.emit({ type: 'notice', message });
  const keep = (patch: Buffer) => {
    const file = path.join(folder, `shell-${randomBytes(3).toString('hex')}${PATCH_SUFFIX}`);
    writeFileSync(file, patch, { flag: 'wx' });
    return file;
  };
  for (const patch of replaced)
    say(`An edit on the host replaced a file that the shell had changed. The shell's change is in ${keep(patch)}`);
  if (current.length === 0) return;

  // Saved first, so that nothing below can lose it.
  let kept: string | undefined = keep(current);
  const { root } = await session.snapshot;
  try {
    const git = { ...session, folder: root };
    const changes = await splitPatch(git, current);
    say(`The shell changed ${count(changes)}:\n${list(changes)}`);
    if (!(isAsked || (await session.options.confirm?.('Apply them to your checkout?')))) return;
    const { safe, conflicting } = await compareWithHost(session, changes, folder);
    if (safe.length > 0) await applyChanges(git, safe);
    say(`Applied ${count(safe)} to ${root}`);
    if (conflicting.length > 0) say(`Not applied, since the host changed them too:\n${list(conflicting)}`);
    const whole = kept;
    kept = conflicting.length > 0 ? keep(joinPatches(conflicting)) : undefined;
    rmSync(whole);
  } catch (error) {
    if (!session.signal.aborted) say(`Nothing was applied: ${messageOf(error)}`);
    if (isAsked) throw error;
  } finally {
    const quote = (word: string) => quoteWord(word, session.host.platform);
    if (kept) say(`They are kept as a patch. To apply it: git -C ${quote(root)} apply ${quote(kept)}`);
  }
}

async function compareWithHost(session: Session, changes: FileChange[], artifacts: string) {
  const now = await takeSnapshot(session.project.directory, { ...session, exclude: [artifacts] });
  const entries = await now.entries().finally(now.dispose);
  const isSafe = ({ file, kind, oldId }: FileChange) =>
    // An ignored file is in no snapshot.
    kind === 'new'
      ? !lstatSync(path.join(now.root, file), { throwIfNoEntry: false })
      : entries.has(file) && (!oldId || entries.get(file)?.id === oldId);
  return { safe: changes.filter(isSafe), conflicting: changes.filter((change) => !isSafe(change)) };
}

function count({ length }: FileChange[]): string {
  return `${length} ${length === 1 ? 'file' : 'files'}`;
}

function list(changes: FileChange[]): string {
  const lines = changes.slice(0, MAX_LISTED).map(({ kind, file }) => `  ${kind.padEnd(7)}  ${file}`);
  return [...lines, ...(changes.length > MAX_LISTED ? [`  and ${changes.length - MAX_LISTED} more`] : [])].join('\n');
}

import { existsSync, readdirSync } from 'node:fs';
import { mkdir, mkdtemp, rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { isRealFolder } from '../../artifacts/run-folder.ts';
import { UsageError } from '../../errors.ts';
import { renameFolder } from '../../git/cache.ts';
import { runRemote } from '../../git/remote.ts';
import { loadSettings } from '../../host/settings.ts';
import { secondsSince } from '../../host/units.ts';
import { isLangBot, LANGBOT_REPOSITORY } from '../../project/langbot.ts';
import { downloadVariables } from '../../session/network.ts';
import type { Wizard } from './wizard.ts';

/** The folder appears only once the clone is whole, so a second try never meets half of one. */
export async function cloneLangBot({ host, signal, options }: Wizard, folder: string): Promise<void> {
  const mistake = mistakeInDestination(folder);
  if (mistake) throw new UsageError('usage', mistake, { fix: 'Name a new folder.' });
  if (existsSync(folder) && isLangBot(folder)) return;
  await mkdir(path.dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.cloning-`);
  // Unlike our snapshots, a clone writes its names to this disk.
  const git = {
    folder: draft,
    host,
    signal,
    env: downloadVariables(loadSettings(host)),
    config: { 'core.protectNTFS': 'true' },
  };
  const [title, start] = ['clone LangBot', performance.now()];
  let succeeded = false;
  options.onEvent?.({ type: 'phase-start', title });
  try {
    await runRemote(git, ['clone', '--progress', LANGBOT_REPOSITORY, 'clone'], title);
    if (existsSync(folder)) await rmdir(folder);
    await renameFolder(path.join(draft, 'clone'), folder);
    succeeded = true;
  } finally {
    options.onEvent?.({ type: 'phase-end', title, seconds: secondsSince(start), succeeded });
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A clone from an earlier try is used as it is. */
export function mistakeInDestination(folder: string): string | undefined {
  if (!existsSync(folder)) return undefined;
  const isUsable = isRealFolder(folder) && (readdirSync(folder).length === 0 || isLangBot(folder));
  return isUsable ? undefined : `${folder} exists, and is neither empty nor a LangBot checkout`;
}

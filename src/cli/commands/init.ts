import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { userFolders } from '../../host/folders.ts';
import { currentHost } from '../../host/host.ts';
import { quoteWord } from '../../host/quote.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { findFile } from '../../project/files.ts';
import { printable } from '../../report/summary.ts';
import { filesOf } from '../../run/drift.ts';
import { takeSnapshot } from '../../snapshots/snapshot.ts';
import { importWorkflows } from '../../workflows/import.ts';
import { type Invocation, print } from '../invocation.ts';

export async function init(invocation: Invocation): Promise<number> {
  const { flags, signal, program } = invocation;
  const directory = path.resolve(flags.project ?? '.');
  if (!existsSync(directory)) throw new UsageError('no-project', `the project folder ${directory} does not exist`);
  const existing = findFile(directory, CONFIG_FILE);
  if (existing)
    throw new UsageError('usage', `${existing} exists, and init overwrites nothing`, {
      fix: 'To compare it with the workflows: contract drift',
    });

  const snapshot = await takeSnapshot(directory, {
    cacheFolder: userFolders(currentHost()).cache,
    signal,
    ref: flags.ref,
  });
  const { toml, suites, unread } = await importWorkflows(filesOf(snapshot)).finally(snapshot.dispose);
  const file = path.join(directory, CONFIG_FILE);
  await writeFile(file, toml, { flag: 'wx' });
  const lines = [
    `Wrote ${file} with ${suites.length === 1 ? 'the suite' : 'the suites'} ${suites.join(', ')}`,
    ...(unread.length > 0 ? ['\nThese steps are not in it, or not exactly. Check whether the suites need them:'] : []),
    ...unread.map((step) => `  ${step.file}:${step.line} ${step.job}: ${step.step}\n    ${step.reason}`),
    `\nNext: ${program} run ${suites[0]}${flags.project ? ` --project ${quoteWord(flags.project, process.platform)}` : ''}`,
  ];
  print(invocation, { file, suites, unread }, `${printable(lines.join('\n'))}\n`);
  return 0;
}

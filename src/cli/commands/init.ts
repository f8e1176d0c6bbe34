import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { toolkitRoot, userFolders } from '../../host/folders.ts';
import { currentHost } from '../../host/host.ts';
import { quoteWord } from '../../host/quote.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { findFile, readProjectFile } from '../../project/files.ts';
import { isLangBot, LANGBOT_PROFILE, registeredSuites } from '../../project/langbot.ts';
import { printable } from '../../report/summary.ts';
import { filesOf } from '../../run/drift.ts';
import { takeSnapshot } from '../../snapshots/snapshot.ts';
import { importWorkflows, type LeftJob } from '../../workflows/import.ts';
import { type Invocation, print } from '../invocation.ts';

const GUIDE = path.join(toolkitRoot, 'docs', 'your-project.md');

export async function init(invocation: Invocation): Promise<number> {
  const { flags, signal, program } = invocation;
  const directory = path.resolve(flags.project ?? '.');
  if (!existsSync(directory)) throw new UsageError('no-project', `the project folder ${directory} does not exist`);
  const existing = findFile(directory, CONFIG_FILE);
  if (existing) {
    throw new UsageError('usage', `${existing} exists, and init overwrites nothing`, {
      fix: 'To compare it with the workflows: contract drift',
    });
  }
  const command = (words: string) =>
    `${program} ${words}${flags.project ? ` --project ${quoteWord(flags.project, process.platform)}` : ''}`;
  const report = (data: object, lines: string[]) => print(invocation, data, `${printable(lines.join('\n'))}\n`);

  if (await hasProfile(directory)) {
    report({ file: null, suites: [], unread: [] }, [
      `Wrote nothing: LangBot's suites are built in, and a ${CONFIG_FILE} would replace them.`,
      `To change them, copy the files of ${LANGBOT_PROFILE} into the checkout.`,
      `\nNext: ${command('list')}`,
    ]);
    return 0;
  }

  const host = currentHost();
  const snapshot = await takeSnapshot(directory, {
    host,
    cacheFolder: userFolders(host).cache,
    signal,
    ref: flags.ref,
  });
  const { toml, suites, unread } = await importWorkflows(filesOf(snapshot)).finally(snapshot.dispose);
  const file = path.join(directory, CONFIG_FILE);
  if (toml) await writeFile(file, toml, { flag: 'wx' });
  report({ file: toml ? file : null, suites, unread }, [
    toml
      ? `Wrote ${file} with ${suites.length === 1 ? 'the suite' : 'the suites'} ${suites.join(', ')}`
      : `Wrote nothing: ${unread.length > 0 ? 'a pytest suite would mirror no job in full' : 'the project has no workflow'}.`,
    ...(unread.length > 0 ? ['\nThese jobs have no suite:', ...describeLeft(unread)] : []),
    '',
    ...(toml ? [`Next: ${command(`run ${suites[0]}`)}`] : []),
    ...(unread.length > 0 ? [`To run a pull request's jobs as they are, with no suite: ${command('check')}`] : []),
    ...(toml || unread.length > 0 ? [] : [`To write ${CONFIG_FILE} yourself, see ${GUIDE}`]),
  ]);
  return 0;
}

/** A LangBot checkout that is older than its required suites has none. */
async function hasProfile(directory: string): Promise<boolean> {
  const read = async (file: string) => readProjectFile(directory, file);
  return isLangBot(directory) && (await registeredSuites(read)) !== undefined;
}

/** One reason is enough for each job. */
function describeLeft(unread: LeftJob[]): string[] {
  return unread
    .filter(
      (step, index) =>
        index === unread.findIndex(({ workflow, job }) => workflow === step.workflow && job === step.job),
    )
    .map(({ workflow, job, file, line, reason }) => `  ${workflow}#${job}: ${reason}  (${file}:${line})`);
}

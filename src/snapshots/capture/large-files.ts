import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { keepRecent, publish, scratchPath, touch } from '../../git/cache.ts';
import { type Git, gitRecords, gitText, runGit } from '../../git/git.ts';
import { joinRecords } from '../../git/names.ts';
import { borrowObjects, quoteObjectFolder, type Store, withEnv } from '../../git/store.ts';
import { digestOf } from '../../host/digest.ts';
import { statOf } from './hidden-edits.ts';

// The user's index spares Git from reading a committed file twice. This does the same for large files that are
// untracked, edited or managed by Git LFS: each is kept in the cache for as long as its stat data stay the same.

const LARGE_BYTES = 8n * 2n ** 20n;
/** Some file systems keep times in steps of two seconds, so a newer file could change again unseen. */
const SETTLED_MS = 2000n;
const CONVERSION_SETTINGS = '^(core\\.(autocrlf|eol|filemode)$|filter\\.)';

/** The records for `git update-index --index-info` of the large ones among these files, by raw name. */
export async function storeLargeFiles(git: Git, store: Store, names: string[]): Promise<Map<string, string>> {
  const settled = BigInt(Date.now()) - SETTLED_MS;
  const large = names.flatMap((name) => {
    const stats = statOf(git.folder, { name });
    if (!stats?.isFile() || stats.size < LARGE_BYTES || stats.ctimeMs > settled) return [];
    return { name, identity: [stats.ino, stats.size, stats.mode, stats.mtimeNs, stats.ctimeNs].join() };
  });
  const records = new Map<string, string>();
  if (large.length === 0) return records;
  const input = joinRecords(large.map(({ name }) => name));
  const [attributes, settings, staged] = await Promise.all([
    gitRecords(git, ['check-attr', '--all', '-z', '--stdin'], { input }),
    gitText(git, ['config', '--get-regexp', CONVERSION_SETTINGS], { accept: [1] }),
    gitRecords(git, ['ls-files', '-z', '--stage']),
  ]);
  const parent = path.dirname(store.folder);
  for (const { name, identity } of large) {
    const ownAttributes = attributes.filter((_, at) => attributes[at - (at % 3)] === name);
    const prefix = `large-${digestOf(git.folder).slice(0, 8)}${digestOf(name).slice(0, 12)}-`;
    const folder = path.join(parent, prefix + digestOf(identity, ownAttributes, settings, recordOf(staged, name)));
    if (!touch(folder)) {
      // The last one stays, for a run that may still use it.
      await keepRecent(parent, prefix, 1);
      await keep(git, store, name, folder);
    }
    borrowObjects(store, folder);
    store.lenders.add(folder);
    records.set(name, readFileSync(path.join(folder, 'record'), 'latin1'));
  }
  return withoutLostObjects(store, records);
}

async function keep(git: Git, store: Store, name: string, folder: string): Promise<void> {
  const scratch = scratchPath(path.dirname(folder));
  mkdirSync(path.join(scratch, 'pack'), { recursive: true });
  const env = { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteObjectFolder(store.objects) };
  const flags = ['-z', '--add', '--replace', '--remove', '--stdin'];
  await runGit(withEnv(git, env), ['update-index', ...flags], { input: joinRecords([name]) });
  const record = recordOf(await gitRecords(git, ['ls-files', '-z', '--stage']), name);
  writeFileSync(path.join(scratch, 'record'), record, 'latin1');
  await publish(scratch, folder);
}

function recordOf(staged: string[], name: string): string {
  return staged.find((record) => record.slice(record.indexOf('\t') + 1) === name) ?? '';
}

/** Git stores no second copy of an object that it finds elsewhere, and that copy may have gone since. */
async function withoutLostObjects(store: Store, records: Map<string, string>): Promise<Map<string, string>> {
  const input = [...records.values()].map((record) => `${record.split(' ')[1]}\n`).join('');
  const types = (await gitText(store.git, ['cat-file', '--batch-check=%(objecttype)'], { input })).split('\n');
  return new Map([...records].filter((_, at) => types[at] === 'blob'));
}

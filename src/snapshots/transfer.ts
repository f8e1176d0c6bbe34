import { createReadStream, existsSync, mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { EnvironmentError } from '../errors.ts';
import { keepRecent, publish, scratchPath, touch } from '../git/cache.ts';
import { type Git, gitRecords, gitText } from '../git/git.ts';
import { quoteRaw } from '../git/names.ts';
import { quoteObjectFolder, temporaryFile, withEnv } from '../git/store.ts';
import { digestOf } from '../host/digest.ts';
import type { StoredTree } from './stored-tree.ts';
import type { Transfer } from './types.ts';

/** For each repository. A base that is dropped costs a full transfer, never a wrong one. */
const BASES_KEPT = 24;

/** Keeps the folder listings that only this snapshot has. Nothing else is needed to tell what a container holds. */
export async function retainBase(stored: StoredTree): Promise<string> {
  const { store, tree, head } = stored;
  const base = nameBase(stored);
  const folder = baseFolder(stored, base);
  if (touch(folder)) return base;
  await stored.ensure();
  const listing = head ? ['diff-tree', '-r', '-t', '-z', head, tree] : ['ls-tree', '-r', '-d', '-z', tree];
  const trees = (await gitRecords(store.git, listing)).flatMap(
    (record) => /^(?::\d+ 040000 \w+|040000 tree) (\w+)/.exec(record)?.[1] ?? [],
  );
  const parent = path.dirname(folder);
  const scratch = scratchPath(parent);
  mkdirSync(path.join(scratch, 'pack'), { recursive: true });
  await writePack(store.git, path.join(scratch, 'pack', 'pack'), [], [tree, ...trees]);
  await publish(scratch, folder);
  await keepRecent(parent, basePrefix(stored), BASES_KEPT);
  return base;
}

export async function prepareTransfer(stored: StoredTree, base: string | undefined): Promise<Transfer | undefined> {
  if (base === nameBase(stored)) {
    touch(baseFolder(stored, base));
    return undefined;
  }
  const first = await pack(stored, base);
  async function* stream() {
    const { header, file } = existsSync(first.file) ? first : await pack(stored, base);
    yield header;
    yield* createReadStream(file, { highWaterMark: 1024 * 1024 });
  }
  return {
    changedFiles: first.changedFiles,
    bytes: statSync(first.file).size,
    open: () => Readable.from(stream(), { objectMode: false }),
  };
}

async function pack(stored: StoredTree, base: string | undefined) {
  await stored.ensure();
  const { store, tree, head, submodules } = stored;
  const wanted = head ? [`--shallow ${head}`, head, tree] : [tree];
  const write = (git: Git, revisions: string[]) =>
    writePack(git, temporaryFile(store, 'transfer'), ['--revs', '--no-sparse'], revisions);
  const headerFor = (from: string) => {
    const links = submodules.map(({ name, id }) => `160000 commit ${id}\t${quoteRaw(name)}\n`);
    return Buffer.from(`snapshot ${tree} ${head ?? '-'} ${from}\n${links.join('')}\n`);
  };

  const [, baseTree, baseHead] = /^([0-9a-f]+)\.(?:([0-9a-f]+)|-)$/.exec(base ?? '') ?? [];
  if (base && baseTree) {
    const folder = baseFolder(stored, base);
    const git = withEnv(
      store.git,
      touch(folder) ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteObjectFolder(folder) } : {},
    );
    const [file, changed] = await Promise.allSettled([
      write(git, [...wanted, `^${baseTree}`, ...(baseHead ? [`^${baseHead}^{tree}`] : [])]),
      gitRecords(git, ['diff-tree', '-r', '-z', '--name-only', baseTree, tree]),
    ]);
    // They fail when the host no longer has the base. Any other cause fails the full transfer too.
    if (file.status === 'fulfilled' && changed.status === 'fulfilled') {
      return { header: headerFor(base), file: file.value, changedFiles: changed.value.length };
    }
  }
  return { header: headerFor('-'), file: await write(store.git, wanted), changedFiles: Number.POSITIVE_INFINITY };
}

async function writePack(git: Git, prefix: string, flags: string[], lines: string[]): Promise<string> {
  const config = { ...git.config, 'core.fsync': 'none', 'pack.useBitmaps': 'false', 'pack.compression': '1' };
  const args = ['pack-objects', '--quiet', '--window=0', '--delta-base-offset', ...flags, prefix];
  const id = await gitText({ ...git, config }, args, { input: `${lines.join('\n')}\n` });
  if (!/^[0-9a-f]+$/.test(id)) throw new EnvironmentError('git', `git pack-objects did not write one pack: ${id}`);
  return `${prefix}-${id}.pack`;
}

/** docker/checkout.sh records the same name. */
export function nameBase({ tree, head }: StoredTree): string {
  return `${tree}.${head ?? '-'}`;
}

function basePrefix({ origin }: StoredTree): string {
  return `base-${digestOf(origin).slice(0, 8)}-`;
}

function baseFolder(stored: StoredTree, base: string): string {
  return path.join(path.dirname(stored.store.folder), basePrefix(stored) + digestOf(base));
}

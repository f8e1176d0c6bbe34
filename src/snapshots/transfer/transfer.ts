import { createReadStream, existsSync, statSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { EnvironmentError } from '../../errors.ts';
import { gitRecords, runGit } from '../../git/git.ts';
import { quoteRaw } from '../../git/names.ts';
import { quoteObjectFolder, temporaryFile, withEnv } from '../../git/store.ts';
import { historyOf, idOf, type StoredTree } from '../stored-tree.ts';
import type { Transfer } from '../types.ts';
import { toLines, writePack } from './pack.ts';
import { findRetained, type Retained } from './retained.ts';

interface Packed {
  /** All that comes before the two packs. docker/checkout.sh describes the format. */
  header: Buffer;
  /** One of commits, and one of all other objects. */
  packs: string[];
  changedFiles: number;
}

export async function prepareTransfer(stored: StoredTree, base: string | undefined): Promise<Transfer | undefined> {
  if (base === idOf(stored)) {
    findRetained(stored, base);
    return undefined;
  }
  const first = await pack(stored, base);
  async function* stream() {
    const { header, packs } = first.packs.every(existsSync) ? first : await pack(stored, base);
    yield header;
    for (const file of packs) yield* createReadStream(file, { highWaterMark: 1024 * 1024 });
  }
  return {
    changedFiles: first.changedFiles,
    bytes: first.packs.reduce((sum, file) => sum + statSync(file).size, 0),
    open: () => Readable.from(stream(), { objectMode: false }),
  };
}

async function pack(stored: StoredTree, base: string | undefined): Promise<Packed> {
  await stored.ensure();
  const retained = base === undefined ? undefined : findRetained(stored, base);
  if (base === undefined || !retained) return packObjects(stored);
  // It fails when the user's repository has lost what the base was made from. Any other cause fails again.
  return packObjects(stored, { ...retained, id: base }).catch((error) => {
    if (!(error instanceof EnvironmentError)) throw error;
    return packObjects(stored);
  });
}

async function packObjects(stored: StoredTree, base?: Retained & { id: string }): Promise<Packed> {
  const { store, tree, head, submodules } = stored;
  const { refs, origin, commits, shallow } = historyOf(stored);
  const addsCommits = !commits && Boolean(base?.hasWholeHistory);
  const shallowFile = temporaryFile(store, 'shallow');
  writeFileSync(shallowFile, toLines(commits ?? []));
  const git = withEnv(store.git, {
    GIT_SHALLOW_FILE: shallowFile,
    ...(base && { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteObjectFolder(base.folder) }),
  });

  const held = new Set(commits ? base?.held : []);
  const wanted = [...(commits ?? [head as string]), ...Object.values(refs)].filter((id) => !held.has(id));
  const present = base ? [base.tree, ...(base.nearest ? [`${base.nearest}^{tree}`] : [])] : [];
  const revisions = [tree, ...wanted, ...[...present, ...((addsCommits && base?.held) || [])].map((id) => `^${id}`)];
  const listing = runGit(git, ['rev-list', '--objects', '--stdin'], { input: toLines(revisions) });
  const writePacks = async () => {
    // A commit is the only object that is listed with no space after its id.
    const lines = (await listing).stdout.toString('latin1').split('\n').filter(Boolean);
    const isCommit = (line: string) => line.length === tree.length;
    const others = lines.filter((line) => !isCommit(line)).map((line) => line.slice(0, tree.length));
    const write = (ids: string[]) => writePack(git, temporaryFile(store, 'transfer'), ids);
    return Promise.all([write(commits ?? lines.filter(isCommit)), write(others)]);
  };
  const [packs, changed] = await Promise.all([
    writePacks(),
    base && gitRecords(git, ['diff-tree', '-r', '-z', '--name-only', base.tree, tree]),
  ]);

  const words = [idOf(stored), base?.id ?? '-', addsCommits ? 'add' : 'replace', origin ?? '-'];
  const sections = [
    submodules.map(({ name, id }) => `160000 commit ${id}\t${quoteRaw(name)}`),
    Object.entries(refs).map(([name, id]) => `${id} ${name}`),
    shallow,
  ].map((lines) => `${Buffer.byteLength(toLines(lines))}\n${toLines(lines)}`);
  const header = Buffer.from(`snapshot ${words.join(' ')}\n${sections.join('')}${statSync(packs[0]).size}\n`);
  return { header, packs, changedFiles: changed?.length ?? Number.POSITIVE_INFINITY };
}

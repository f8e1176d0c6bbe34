import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type Git, gitRecords, gitText, runGit } from '../../git/git.ts';
import { fromRaw, toRaw } from '../../git/names.ts';
import { completePartialClone } from '../../git/partial-clone.ts';
import { gitIn, type Repository } from '../../git/repository.ts';
import { borrowObjects, type Store, temporaryFile, withEnv } from '../../git/store.ts';
import { GITLINK, type IndexEntry, parseIndex } from './index-file.ts';
import { listLfsFiles, queryLfsFiles } from './lfs.ts';
import { copyIndex } from './private-index.ts';
import { stageWorkingTree, updateIndex, writeTree } from './stage.ts';
import { type Gitlink, listDeclaredSubmodules, listGitlinks, openSubmodule } from './submodules.ts';
import { adoptFolder } from './untracked.ts';

/** What sets a snapshot apart from CI's checkout, as raw names from the top repository's root. */
export type Findings = Record<'untracked' | 'changed' | 'lfs' | 'nested' | 'uninitialised', string[]>;

export function noFindings(): Findings {
  return { untracked: [], changed: [], lfs: [], nested: [], uninitialised: [] };
}

export interface CaptureJob {
  store: Store;
  /** Take each repository's `commit`, not its working tree. */
  isCommitted: boolean;
  exclude: string[];
  findings: Findings;
}

export interface Captured {
  tree: string;
  /** The submodules whose files are in the tree. */
  submodules: Gitlink[];
  /** Whether the tree is not that of the repository's commit. */
  isDirty: boolean;
}

interface Target {
  root: string;
  repository: Repository | undefined;
  /** A raw name that ends in "/", or '' at the top. */
  prefix: string;
  overlay?: Record<string, Buffer> | undefined;
}

/** Writes the tree of one repository or plain folder into the store, with its submodules filled in. */
export async function captureTree(target: Target, job: CaptureJob): Promise<Captured> {
  const { repository } = target;
  const indexFile = temporaryFile(job.store, 'index');
  const git = await attach(target, job.store, indexFile);
  const { entries, untracked, nested, hasNewGitlinks } = await fillIndex(git, indexFile, repository, job);
  const hasGitlinks = hasNewGitlinks || entries.some((entry) => entry.mode === GITLINK);
  const gitlinks = hasGitlinks && repository ? listGitlinks(await gitRecords(git, ['ls-files', '-z', '--stage'])) : [];
  const [ownTree, changed, lfs, declared] = await Promise.all([
    writeTree(git),
    repository?.commit && !job.isCommitted ? listChanged(git, repository.commit) : [],
    job.isCommitted
      ? queryLfsFiles(withEnv(job.store.git, { GIT_INDEX_FILE: indexFile }))
      : listLfsFiles(git, [...entries.map(({ name }) => name), ...untracked]),
    hasGitlinks ? listDeclaredSubmodules(git) : new Set<string>(),
  ]);

  // CI cannot fill in a repository that .gitmodules does not name. Outside Git there is no CI to agree with.
  const wanted = repository ? gitlinks.filter(({ name }) => declared.has(name)) : nested.map((name) => ({ name }));
  const undeclared = gitlinks.map(({ name }) => name).filter((name) => !declared.has(name));
  const filled = await Promise.all(wanted.map((link) => captureSubmodule(target, link, job)));
  const uninitialised = wanted.filter((_, at) => !filled[at]).map(({ name }) => name);
  // LFS data always differs from its committed pointer, edited or not.
  const namedElsewhere = new Set([...untracked, ...lfs]);
  report(job, target, { changed: changed.filter((name) => !namedElsewhere.has(name)), lfs, uninitialised });
  if (repository) report(job, target, { untracked, nested: [...nested, ...undeclared] });

  const records = filled.flatMap((files) => files ?? []);
  await updateIndex(git, ['--index-info'], records);
  const overlay = Object.entries(target.overlay ?? {});
  for (const [file, content] of overlay) await replaceFile(git, file, content);
  return {
    tree: records.length > 0 || overlay.length > 0 ? await writeTree(git) : ownTree,
    submodules: gitlinks.filter((link) => filled[wanted.indexOf(link)]),
    isDirty: changed.length > 0 || overlay.length > 0 || !repository?.commit,
  };
}

function report({ findings }: CaptureJob, { prefix }: Target, found: Partial<Findings>): void {
  for (const [kind, names] of Object.entries(found) as [keyof Findings, string[]][]) {
    findings[kind] = findings[kind].concat(names.map((name) => prefix + name));
  }
}

/** Git in the user's checkout and with the user's settings, but writing only to the store. */
async function attach({ root, repository }: Target, store: Store, indexFile: string): Promise<Git> {
  const git = repository ? gitIn(root, store.git) : adoptFolder(root, store);
  if (repository) {
    borrowObjects(store, repository.objects);
    if (repository.commit) await completePartialClone(repository, store, ['--no-walk', repository.commit]);
  }
  // These objects are read once, moments later.
  const config = { ...git.config, 'core.looseCompression': '0', 'pack.compression': '0', 'core.fsync': 'none' };
  return withEnv({ ...git, config }, { GIT_INDEX_FILE: indexFile, GIT_OBJECT_DIRECTORY: store.objects });
}

async function fillIndex(git: Git, indexFile: string, repository: Repository | undefined, job: CaptureJob) {
  if (job.isCommitted && repository?.commit) {
    await runGit(git, ['read-tree', repository.commit]);
    const { entries } = parseIndex(readFileSync(indexFile), repository.objectFormat);
    return { entries, untracked: [], nested: [], hasNewGitlinks: false };
  }
  const entries: IndexEntry[] = repository ? await copyIndex(repository, git, indexFile, job.store) : [];
  return { entries, ...(await stageWorkingTree(git, job.store, job.exclude)) };
}

/** A submodule's files as input for `git update-index --index-info`. Undefined if it is not initialised. */
export async function captureSubmodule(
  parent: Pick<Target, 'root' | 'prefix'>,
  link: { name: string; id?: string },
  job: CaptureJob,
) {
  const root = path.join(parent.root, fromRaw(link.name));
  if (!existsSync(path.join(root, '.git'))) return undefined;
  const revision = (job.isCommitted && link.id) || 'HEAD';
  const repository = await openSubmodule(root, revision, job.store.git);
  if (!repository || (job.isCommitted && !repository.commit)) return undefined;
  const { tree } = await captureTree({ root, repository, prefix: `${parent.prefix}${link.name}/` }, job);
  const records = await gitRecords(job.store.git, ['ls-tree', '-r', '-z', tree]);
  return records.map((record) => record.replace('\t', () => `\t${link.name}/`));
}

function listChanged(git: Git, commit: string): Promise<string[]> {
  const flags = ['--cached', '-z', '--name-only', '--ignore-submodules=dirty'];
  return gitRecords(git, ['diff-index', ...flags, commit, '--']);
}

async function replaceFile(git: Git, file: string, content: Buffer): Promise<void> {
  const [id, staged] = await Promise.all([
    gitText(git, ['hash-object', '-w', '--stdin', `--path=${file}`], { input: content }),
    gitText(git, ['ls-files', '--stage', '--', `:(literal)${file}`]),
  ]);
  const mode = staged.startsWith('100755') ? '100755' : '100644';
  await updateIndex(git, ['--index-info'], [`${mode} ${id}\t${toRaw(file)}`]);
}

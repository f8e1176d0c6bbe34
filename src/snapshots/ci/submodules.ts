import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { gitRecords } from '../../git/git.ts';
import { fromRaw } from '../../git/names.ts';
import type { Store } from '../../git/store.ts';
import { captureSubmodule, noFindings } from '../capture/capture.ts';
import { editTree } from '../capture/stage.ts';
import { type Gitlink, listGitlinks } from '../capture/submodules.ts';
import type { ProjectSnapshot } from '../types.ts';
import { sourceOf } from './source.ts';

/** The snapshot's tree as a commit would hold it: with each submodule as a link to a commit, not as files. */
export function withGitlinks(snapshot: ProjectSnapshot): Promise<string> {
  const { store, tree, submodules } = sourceOf(snapshot).stored;
  return editTree(
    store,
    tree,
    submodules.map(({ name, id }) => `160000 ${id}\t${name}`),
  );
}

/** Fills in the submodules that the snapshot has. One that the base has moved gets the files of its new commit. */
export async function fillSubmodules(snapshot: ProjectSnapshot, store: Store, committedTree: string) {
  const { stored } = sourceOf(snapshot);
  if (stored.submodules.length === 0) return { tree: committedTree, submodules: [] };
  const own = new Map(stored.submodules.map(({ name, id }) => [name, id]));
  const links = listGitlinks(await gitRecords(store.git, ['ls-tree', '-r', '-z', committedTree]));
  const submodules = links.filter(({ name }) => own.has(name));
  const files = await gitRecords(store.git, ['ls-tree', '-r', '-z', stored.tree]);
  const filesOf = async (link: Gitlink) =>
    own.get(link.name) === link.id
      ? files.filter((record) => record.startsWith(`${link.name}/`, record.indexOf('\t') + 1))
      : readMovedSubmodule(snapshot.root, store, link);
  return {
    tree: await editTree(store, committedTree, (await Promise.all(submodules.map(filesOf))).flat()),
    submodules,
  };
}

async function readMovedSubmodule(root: string, store: Store, link: Gitlink): Promise<string[]> {
  const job = { store, isCommitted: true, exclude: [], findings: noFindings() };
  const files = await captureSubmodule({ root, prefix: '' }, link, job);
  if (files) return files;
  const name = fromRaw(link.name);
  throw new UsageError('usage', `the base moves the submodule ${name} to ${link.id}, which has not been fetched`, {
    fix: `Run \`git fetch\` in ${path.join(root, name)}, or use --no-merge.`,
  });
}

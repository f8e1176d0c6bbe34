import { readFileSync } from 'node:fs';
import { type Git, gitRecords } from '../../git/git.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import { GITLINK, idOf, parseIndex } from './index-file.ts';

export interface Gitlink {
  /** A raw name. */
  name: string;
  id: string;
}

export function listGitlinks(indexFile: string, { objectFormat }: Repository): Gitlink[] {
  const index = parseIndex(readFileSync(indexFile), objectFormat);
  const gitlinks = index.entries.filter(({ mode }) => mode === GITLINK);
  return gitlinks.map((entry) => ({ name: entry.name, id: idOf(index, entry) }));
}

/** The paths in the index's .gitmodules, as raw names. */
export async function listDeclaredSubmodules(git: Git): Promise<Set<string>> {
  const records = await gitRecords(
    git,
    ['config', '-z', '--no-includes', '--blob', ':.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'],
    { accept: [1, 128] },
  );
  return new Set(records.map((record) => record.slice(record.indexOf('\n') + 1).replace(/\/$/, '')));
}

/** The repository whose root is exactly this folder. One that is reached through a link is not. */
export async function openSubmodule(
  root: string,
  revision: string,
  signal: AbortSignal,
): Promise<Repository | undefined> {
  const repository = await openRepository(root, `${revision}^{commit}`, signal);
  return repository?.root.normalize() === root.normalize() ? repository : undefined;
}

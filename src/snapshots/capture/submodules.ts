import { type Git, type GitProcess, gitRecords } from '../../git/git.ts';
import { openRepository, type Repository } from '../../git/repository.ts';

export interface Gitlink {
  /** A raw name. */
  name: string;
  id: string;
}

/** From the records of `git ls-tree` or `git ls-files --stage`. */
export function listGitlinks(records: string[]): Gitlink[] {
  return records.flatMap((record) => {
    const [, id, name] = /^160000 (?:commit )?(\w+)[^\t]*\t(.*)$/s.exec(record) ?? [];
    return id && name ? [{ name, id }] : [];
  });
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
export async function openSubmodule(root: string, revision: string, git: GitProcess): Promise<Repository | undefined> {
  const repository = await openRepository(root, `${revision}^{commit}`, git);
  return repository?.root.normalize() === root.normalize() ? repository : undefined;
}

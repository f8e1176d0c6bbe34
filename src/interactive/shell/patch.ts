import { EnvironmentError } from '../../errors.ts';
import { type Git, gitRecords, runGit } from '../../git/git.ts';

/** One file's part of a patch. */
export interface FileChange {
  /** From the repository's root. */
  file: string;
  kind: 'new' | 'changed' | 'deleted';
  /** The Git id of the content that the change starts from, if it has one and changes it. */
  oldId: string | undefined;
  patch: Buffer;
}

/** The container is not trusted, so the names are those that Git itself reads in the patch and would write to. */
export async function splitPatch(git: Git, patch: Buffer): Promise<FileChange[]> {
  if (patch.length === 0) return [];
  const parts = patch.toString('latin1').split(/^(?=diff --git )/m);
  const counts = await gitRecords(git, ['apply', '--numstat', '-z'], { input: patch });
  if (counts.length !== parts.length || parts.some((part) => /^(rename|copy) /m.test(part))) {
    throw new EnvironmentError('shell', "the shell's changes are not a plain patch");
  }
  const changes = new Map<string, FileChange>();
  for (const [index, part] of parts.entries()) {
    const file = Buffer.from(`${counts[index]}`.replace(/^\S+\t\S+\t/, ''), 'latin1').toString();
    const kind = /^new file mode/m.test(part) ? 'new' : /^deleted file mode/m.test(part) ? 'deleted' : 'changed';
    const oldId = kind === 'new' ? undefined : /^index (\w+)\.\./m.exec(part)?.[1];
    const own = Buffer.from(part, 'latin1');
    // A file that became a link is deleted, then added.
    const earlier = changes.get(file);
    changes.set(
      file,
      earlier
        ? { ...earlier, kind: 'changed', patch: Buffer.concat([earlier.patch, own]) }
        : { file, kind, oldId, patch: own },
    );
  }
  return [...changes.values()];
}

/** All or none. Git refuses a path outside the repository, in .git, or through a link, and keeps the user's line endings. */
export async function applyChanges(git: Git, changes: FileChange[]): Promise<void> {
  const config = { 'core.protectNTFS': 'true', 'core.protectHFS': 'true' };
  await runGit({ ...git, config }, ['apply', '--whitespace=nowarn'], { input: joinPatches(changes) });
}

export function joinPatches(changes: FileChange[]): Buffer {
  return Buffer.concat(changes.map(({ patch }) => patch));
}

import { lstatSync, readFileSync } from 'node:fs';
import { type Git, gitRecords } from '../../git/git.ts';
import { hostPath, isAttributesFile } from '../../git/names.ts';

/** The files of the index that Git LFS manages, as raw names. Most repositories answer without a process. */
export async function listLfsFiles(git: Git, names: string[]): Promise<string[]> {
  const mayUseLfs = names.some((name) => isAttributesFile(name) && mayNameLfs(hostPath(git.folder, name)));
  return mayUseLfs ? queryLfsFiles(git) : [];
}

export function queryLfsFiles(git: Git): Promise<string[]> {
  return gitRecords(git, ['ls-files', '-z', '--', ':(attr:filter=lfs)']);
}

function mayNameLfs(attributesFile: Buffer): boolean {
  try {
    return lstatSync(attributesFile).isFile() && readFileSync(attributesFile).includes('filter=lfs');
  } catch {
    // It is not on disk, so Git reads it from the index.
    return true;
  }
}

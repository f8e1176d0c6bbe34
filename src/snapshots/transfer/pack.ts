import { EnvironmentError } from '../../errors.ts';
import { type Git, gitText } from '../../git/git.ts';

/** Writes these objects to a file whose name starts with `prefix`, and returns that name. */
export async function writePack(git: Git, prefix: string, ids: string[]): Promise<string> {
  // What is compressed already is copied as it is. Compressing the rest would take longer than sending it.
  const config = { ...git.config, 'core.fsync': 'none', 'pack.useBitmaps': 'false', 'pack.compression': '0' };
  const args = ['pack-objects', '--quiet', '--window=0', '--delta-base-offset', prefix];
  const id = await gitText({ ...git, config }, args, { input: toLines(ids) });
  if (!/^[0-9a-f]+$/.test(id)) throw new EnvironmentError('git', `git pack-objects did not write one pack: ${id}`);
  return `${prefix}-${id}.pack`;
}

export function toLines(words: string[]): string {
  return words.map((word) => `${word}\n`).join('');
}

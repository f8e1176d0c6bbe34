import path from 'node:path';
import { UsageError } from '../errors.ts';

/** Joins paths below the repository's root ('' is the root itself), and refuses one that leaves it. */
export function repositoryPath(...segments: string[]): string {
  const joined = path.posix.join('.', ...segments).replace(/\/$/, '');
  if (joined.split('/')[0] === '..') {
    throw new UsageError('config', `the path "${segments.at(-1)}" leaves the repository`, {
      fix: 'Only files that Git would commit reach the container.',
    });
  }
  return joined === '.' ? '' : joined;
}

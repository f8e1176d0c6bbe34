import { UsageError } from '../errors.ts';
import type { TreeEntry } from './types.ts';

/** Linux gives up at the same count. */
const MAX_LINKS = 40;

export interface Listing {
  entries: ReadonlyMap<string, TreeEntry>;
  readLink(entry: TreeEntry): Promise<string>;
}

export class EscapingPath extends UsageError {}

/**
 * Follows a path as Linux would in the checkout, to a name without links. Undefined if nothing is there.
 * `file` starts at `root`, itself free of links, and no step may leave that.
 */
export async function resolvePath(listing: Listing, file: string, root = ''): Promise<string | undefined> {
  const escaping = () =>
    new EscapingPath('config', `"${file}" leads out of ${root ? `"${root}"` : 'the repository'}`, {
      fix: 'Only files that Git would commit reach the container.',
    });
  if (file.startsWith('/')) throw escaping();
  const reached = root ? [root] : [];
  const floor = reached.length;
  const ahead = file.split('/');
  let links = 0;
  for (let step = ahead.shift(); step !== undefined; step = ahead.shift()) {
    if (step === '' || step === '.') continue;
    if (step === '..') {
      if (reached.length === floor) throw escaping();
      reached.pop();
      continue;
    }
    const entry = listing.entries.get([...reached, step].join('/'));
    if (entry?.mode === '120000') {
      if (++links > MAX_LINKS) return undefined;
      const target = await listing.readLink(entry);
      if (target.startsWith('/')) throw escaping();
      ahead.unshift(...target.split('/'));
    } else if (entry && (entry.mode === '040000' || ahead.length === 0)) {
      reached.push(step);
    } else {
      return undefined;
    }
  }
  return reached.join('/');
}

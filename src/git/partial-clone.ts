import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { touch } from './cache.ts';
import { gitText } from './git.ts';
import { runRemote } from './remote.ts';
import { gitIn, type Repository } from './repository.ts';
import { borrowObjects, quoteObjectFolder, type Store } from './store.ts';

/**
 * A partial clone lacks the files that it never checked out, and CI has them. They go to our cache, not its .git.
 * `wanted` is commits, and options for `git rev-list`.
 */
export async function completePartialClone(repository: Repository, store: Store, wanted: string[]): Promise<void> {
  const { root } = repository;
  if (!hasPromisorPacks(repository.objects)) return;
  const fetched = path.join(path.dirname(store.folder), `promised-${digestOf(repository.objects)}`);
  mkdirSync(path.join(fetched, 'pack'), { recursive: true });
  touch(fetched);
  borrowObjects(store, fetched);
  store.lenders.add(fetched);
  const env = {
    GIT_DIR: repository.gitFolder,
    GIT_OBJECT_DIRECTORY: fetched,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteObjectFolder(repository.objects),
  };
  // Not in the checkout, where Windows would look first for ssh and credential helpers.
  const git = { ...gitIn(fetched, store.git), env, config: { 'fetch.negotiationAlgorithm': 'noop' } };
  const limits = wanted.filter((word) => word.startsWith('--'));
  const input = wanted.flatMap((word) => (word.startsWith('--') ? [] : `${word}\n`)).join('');

  // A missing folder hides the files that are missing below it, so this may take more than one round.
  for (let previous = ''; ; ) {
    const listing = await gitText(
      store.git,
      ['rev-list', '--objects', '--quiet', '--missing=print', ...limits, '--stdin'],
      { input },
    );
    const missing = listing.replaceAll('?', '');
    if (missing === '') return;
    const task = `fetch the files that the partial clone in ${root} lacks`;
    if (missing === previous) throw new EnvironmentError('fetch', `cannot ${task}: its remote did not send them`);
    previous = missing;
    const promisors = await gitText(git, ['config', '--get-regexp', '^remote\\..*\\.promisor$'], { accept: [1] });
    const remote = /^remote\.(.*)\.promisor true$/m.exec(promisors)?.[1] ?? 'origin';
    const flags = ['--progress', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--filter=blob:none'];
    await runRemote(git, ['fetch', ...flags, '--stdin', '--', remote], task, `${missing}\n`);
  }
}

function hasPromisorPacks(objects: string): boolean {
  try {
    return readdirSync(path.join(objects, 'pack')).some((name) => name.endsWith('.promisor'));
  } catch {
    return false;
  }
}

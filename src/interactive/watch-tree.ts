import { once } from 'node:events';
import path from 'node:path';
import { watch } from 'chokidar';
import type { GitContext } from '../git/context.ts';
import { listWatchTargets } from '../snapshots/ignored.ts';

// Editors save in several steps.
const SETTLE_MS = 15;

/**
 * Calls `onChange` once it is watching, and again after files that Git does not ignore have changed: one call at a
 * time, until the signal aborts. `onError` hears of a failure of either.
 */
export async function watchTree(
  root: string,
  context: GitContext,
  onChange: () => Promise<void>,
  onError: (error: unknown) => void,
): Promise<void> {
  let targets = await listWatchTargets(root, context);
  const isIgnored = (file: string) => path.basename(file) === '.contract' || targets.isIgnored(path.resolve(file));
  const watcher = watch(root, { ignored: isIgnored, ignoreInitial: true, followSymlinks: false, atomic: false });
  context.signal.addEventListener('abort', () => watcher.close());

  let queue = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let rulesChanged = false;
  let isNew = false;
  const handle = async () => {
    await onChange();
    if (!isNew && !rulesChanged) return;
    const rescan = rulesChanged;
    [isNew, rulesChanged] = [false, false];
    // The list knows only the ignored paths that existed when it was made.
    targets = await listWatchTargets(root, context);
    if (rescan) watcher.add(root);
  };
  const schedule = (delay: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(handle).catch((error) => void (context.signal.aborted || onError(error)));
    }, delay).unref();
  };
  watcher.on('error', onError).on('all', (event, file) => {
    isNew ||= event.startsWith('add');
    rulesChanged ||= path.basename(file) === '.gitignore';
    if (!isIgnored(file)) schedule(SETTLE_MS);
  });
  // chokidar drops a second change within 50 ms, and one that keeps the size and time. The raw event has both.
  watcher.on('raw', (_event, name, details) => {
    const { watchedPath = root } = details as { watchedPath?: string };
    const file = path.basename(watchedPath) === name ? watchedPath : path.resolve(watchedPath, name ?? '');
    if (!isIgnored(file)) schedule(SETTLE_MS);
  });
  await once(watcher, 'ready', { signal: context.signal });
  schedule(0);
}

import path from 'node:path';
import type { GitContext } from '../git/context.ts';
import type { Host } from '../host/host.ts';
import { listWatchTargets } from '../snapshots/ignored.ts';
import { watchFiles } from './watch-files.ts';

// Editors save in several steps.
const SETTLE_MS = 15;

/**
 * Calls `onChange` once it is watching, and again after files that Git does not ignore have changed: one call at a
 * time, until the signal aborts. `onError` hears of a failure of either.
 */
export async function watchTree(
  root: string,
  context: GitContext & { host: Host },
  onChange: () => Promise<void>,
  onError: (error: unknown) => void,
): Promise<void> {
  let targets = await listWatchTargets(root, context);
  let queue = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let rulesChanged = false;
  let isNew = false;
  const isIgnored = (file: string) =>
    path.relative(root, file).split(path.sep).includes('.contract') || targets.isIgnored(path.resolve(file));
  const handle = async () => {
    await onChange();
    if (!isNew && !rulesChanged) return;
    const rescan = rulesChanged;
    [isNew, rulesChanged] = [false, false];
    // The list knows only the ignored paths that existed when it was made.
    targets = await listWatchTargets(root, context);
    if (rescan) (await watching).rescan();
  };
  const schedule = (delay: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(handle).catch((error) => void (context.signal.aborted || onError(error)));
    }, delay).unref();
  };
  const onFile = (file: string, mayBeNew: boolean) => {
    if (isIgnored(file)) return;
    isNew ||= mayBeNew;
    rulesChanged ||= path.basename(file) === '.gitignore';
    schedule(SETTLE_MS);
  };
  const watching = watchFiles(root, {
    platform: context.host.platform,
    signal: context.signal,
    isIgnored,
    onFile,
    onError,
  });
  await watching;
  schedule(0);
}

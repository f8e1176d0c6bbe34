import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';

export interface FileWatch {
  platform: NodeJS.Platform;
  signal: AbortSignal;
  isIgnored(file: string): boolean;
  onFile(file: string, mayBeNew: boolean): void;
  onError(error: unknown): void;
}

/** Reports changes below `root`. `rescan` is for when less is ignored than before. */
export async function watchFiles(root: string, watch: FileWatch): Promise<{ rescan(): void }> {
  const { platform, signal, isIgnored, onFile, onError } = watch;
  if (platform !== 'linux') {
    // macOS and Windows watch a whole tree with one handle. A watch on each file would run out of descriptors.
    fs.watch(root, { recursive: true, signal }, (event, name) =>
      onFile(path.join(root, name ?? ''), event === 'rename'),
    ).on('error', onError);
    return { rescan: () => {} };
  }
  const chokidar = await import('chokidar');
  const watcher = chokidar.watch(root, {
    ignored: isIgnored,
    ignoreInitial: true,
    followSymlinks: false,
    atomic: false,
  });
  signal.addEventListener('abort', () => watcher.close());
  watcher.on('error', onError).on('all', (event, file) => onFile(file, event.startsWith('add')));
  // chokidar drops a second change within 50 ms, and one that keeps the size and time. The raw event has both.
  watcher.on('raw', (_event, name, details) => {
    const { watchedPath = root } = details as { watchedPath?: string };
    onFile(path.basename(watchedPath) === name ? watchedPath : path.resolve(watchedPath, name ?? ''), false);
  });
  await once(watcher, 'ready', { signal });
  return { rescan: () => void watcher.add(root) };
}

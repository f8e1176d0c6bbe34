import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';

/** Runs `work` in one process at a time. The lock of a killed process lapses within seconds. */
export async function exclusively<Result>(
  file: string,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  const { lock } = (await import('proper-lockfile')).default;
  for (;;) {
    await mkdir(path.dirname(file), { recursive: true });
    // Losing the lock only means that some work is done twice.
    const release = await lock(file, { realpath: false, stale: 5000, update: 1000, onCompromised: () => {} }).catch(
      (error: unknown) => {
        if (!hasCode(error, 'ELOCKED', 'ENOENT')) throw error;
      },
    );
    if (release) return work().finally(() => release().catch(() => {}));
    await sleep(100, undefined, { signal });
  }
}

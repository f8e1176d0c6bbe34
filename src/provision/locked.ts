import { UsageError } from '../errors.ts';
import { LOCK_FILE, type PlatformLock } from '../project/lock.ts';

/** What the lock says of one thing. Undefined without a lock for this platform; an error if the lock lacks it. */
export function locked<Section extends keyof PlatformLock>(
  lock: PlatformLock | undefined,
  section: Section,
  name: string,
): PlatformLock[Section][string] | undefined {
  if (!lock) return undefined;
  if (Object.hasOwn(lock[section], name)) return lock[section][name] as PlatformLock[Section][string];
  throw new UsageError('stale-lock', `${LOCK_FILE} has no entry for "${name}" under ${section}`, {
    fix: 'Bring it up to date with: contract lock',
  });
}

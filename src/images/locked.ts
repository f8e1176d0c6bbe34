import { UsageError } from '../errors.ts';
import { LOCK_FILE, type PlatformLock } from '../project/lock.ts';

type Entry<Section extends keyof PlatformLock> = NonNullable<PlatformLock[Section]>[string];

/** What the lock says of one thing. Undefined if its kind is not locked on this platform; an error if only it is missing. */
export function locked<Section extends keyof PlatformLock>(
  lock: PlatformLock | undefined,
  section: Section,
  name: string,
): Entry<Section> | undefined {
  const entries = lock?.[section];
  if (!entries) return undefined;
  if (Object.hasOwn(entries, name)) return entries[name] as Entry<Section>;
  throw new UsageError('stale-lock', `${LOCK_FILE} has no entry for "${name}" under ${section}`, {
    fix: 'Bring it up to date with: contract lock',
  });
}

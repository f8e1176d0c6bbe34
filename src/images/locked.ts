import { UsageError } from '../errors.ts';
import { LOCK_FILE, type LockSection, type PlatformLock } from '../project/lock.ts';
import type { ConnectedSession } from '../session/connect.ts';

type Entry<Section extends LockSection> = NonNullable<PlatformLock[Section]>[string];

const ANYTHING = '*';

/** What the lock says of one thing. Undefined if it is left unlocked on this platform; an error if it was forgotten. */
export function locked<Section extends LockSection>(
  lock: PlatformLock | undefined,
  section: Section,
  name: string,
): Entry<Section> | undefined {
  const entries = lock?.[section];
  if (!entries) return undefined;
  if (Object.hasOwn(entries, name)) return entries[name] as Entry<Section>;
  if (lock.unlocked?.some((entry) => entry === name || entry === ANYTHING)) return undefined;
  throw new UsageError('stale-lock', `${LOCK_FILE} has no entry for "${name}" under ${section}`, {
    fix: 'Bring it up to date with: contract lock',
  });
}

/** For versions that contracts.toml does not name, such as a workflow's: the lock applies only where it has them. */
export function withOptionalLock(session: ConnectedSession): ConnectedSession {
  return { ...session, lock: session.lock && { ...session.lock, unlocked: [ANYTHING] } };
}

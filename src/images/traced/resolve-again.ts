import { replaceRecentImages } from '../../cache/recent-images.ts';
import type { Image } from '../../engine/images.ts';
import { hasCode, messageOf } from '../../errors.ts';
import { USER } from '../../host/container-paths.ts';
import { isNetworkFailure } from '../../host/hints.ts';
import { withBuilder } from '../builder.ts';
import { whileLocked } from '../lookup.ts';
import { type Attempt, attempt } from './attempt.ts';
import { addMember, contentsOf, type Family, findStart, fitsSnapshot, type Member, membersOf } from './family.ts';

export interface Resolution {
  /** The image is out of date, and will not be found again. */
  changed: boolean;
  /** When its dependencies were last resolved. */
  resolvedAt: number;
  /** The last try could not reach the index. */
  isOffline: boolean;
}

/** A shortcut does not see everything, such as a build's own downloads. */
const SHORTCUT_MS = 24 * 3600_000;

/** Finds out whether the install would still give that image, unless that was tried after `since`. */
export async function resolveAgain(family: Family, image: Image, since: number): Promise<Resolution> {
  const { session, recipe, key } = family;
  const current = () => membersOf(family).find(({ name }) => name === image.name);
  // A time in the future comes from a clock that was wrong.
  const isDue = ({ details: { triedAt } }: Member) => triedAt < since || triedAt > Date.now();
  const first = current();
  if (first && isDue(first)) {
    await session.phase(`resolve again: ${recipe.title}`, (log) =>
      whileLocked(session, key, async () => {
        const member = current();
        if (member && isDue(member)) await resolve(family, member, image, log);
      }),
    );
  }
  const member = current();
  const { resolvedAt = 0, triedAt = 0 } = member?.details ?? {};
  return { changed: !member, resolvedAt, isOffline: triedAt !== resolvedAt };
}

async function resolve(family: Family, member: Member, image: Image, log: (line: string) => void): Promise<void> {
  const { session, recipe, key } = family;
  const now = Date.now();
  const note = (news: Partial<Member['details']>) => {
    const noted = { ...member, details: { ...member.details, ...news, triedAt: now } };
    const others = membersOf(family).filter(({ name }) => name !== member.name);
    replaceRecentImages(session, key, [noted, ...others]);
  };
  try {
    if (await isSameByShortcut(family, member, image, log)) return note({ resolvedAt: now });
    const compare = async (made: Attempt) => {
      const { inventory } = made;
      if (contentsOf(inventory) === member.details.contents)
        return note({ installedAt: now, resolvedAt: now, shortcut: inventory.shortcut });
      await forgetFitting(family);
      await addMember(family, made);
    };
    await attempt(session, recipe, log, compare, { from: await findStart(family) });
  } catch (error) {
    session.signal.throwIfAborted();
    // An install that now fails is run again by whoever asks next, who then gets its error.
    if (isNetworkFailure(messageOf(error))) note({});
    else await forgetFitting(family);
  }
}

async function isSameByShortcut(
  { session, recipe }: Family,
  { details: { shortcut, installedAt } }: Member,
  from: Image,
  log: (line: string) => void,
): Promise<boolean> {
  if (!shortcut || session.options.refresh || Date.now() - installedAt > SHORTCUT_MS) return false;
  const spec = { title: recipe.title, from, downloads: 'shared' } as const;
  try {
    const options = { user: USER, cwd: '/' };
    const output = await withBuilder(session, spec, log, (builder) => builder.capture(shortcut.command, options));
    return output === shortcut.output;
  } catch (error) {
    if (hasCode(error, 'provision') && !isNetworkFailure(messageOf(error))) return false;
    throw error;
  }
}

async function forgetFitting(family: Family): Promise<void> {
  const others: Member[] = [];
  for (const member of membersOf(family)) if (!(await fitsSnapshot(family, member))) others.push(member);
  replaceRecentImages(family.session, family.key, others);
}

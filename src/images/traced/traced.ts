import type { Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import { describerOf } from '../describer.ts';
import { findOrMake } from '../lookup.ts';
import { attempt } from './attempt.ts';
import { addMember, type Family, familyOf, findMember, findStart, UNPINNED_LABEL } from './family.ts';
import type { TracedRecipe } from './recipe.ts';
import { type Resolution, resolveAgain } from './resolve-again.ts';

export { withDownloads } from './attempt.ts';
export { runningIn, type TracedRecipe } from './recipe.ts';

/** An install whose dependencies may have moved since. */
export interface UnpinnedInstall {
  title: string;
  resolveAgain(since: number): Promise<Resolution>;
}

/** What one session knows of its installs. */
function installsOf(session: ConnectedSession) {
  const unpinned = new Map<string, UnpinnedInstall>();
  return session.once('installs', async () => ({ startedAt: Date.now(), changes: 0, unpinned }));
}

export async function makeTracedImage(session: ConnectedSession, recipe: TracedRecipe): Promise<Image> {
  const describer = describerOf(session);
  if (describer) return describer.install(recipe, (builder) => recipe.run(builder, (command) => command));
  const installs = await installsOf(session);
  const family = familyOf(session, recipe);
  const image = await findOrMake(session, {
    key: family.key,
    variant: `${recipe.snapshot.id} ${installs.changes}`,
    title: recipe.title,
    find: () => findMember(family),
    make: (log) => make(family, log),
  });
  if (session.lookOnly || image.labels[UNPINNED_LABEL + family.key] !== image.name) return image;

  const install: UnpinnedInstall = {
    title: recipe.title,
    async resolveAgain(since) {
      const resolution = await resolveAgain(family, image, since);
      if (resolution.changed) installs.changes++;
      return resolution;
    },
  };
  installs.unpinned.set(image.name, install);
  const changed = session.options.refresh && (await install.resolveAgain(installs.startedAt)).changed;
  return changed ? makeTracedImage(session, recipe) : image;
}

async function make(family: Family, log: (line: string) => void): Promise<string> {
  const { session, recipe } = family;
  await requireFolder(recipe.snapshot, recipe.folder, recipe.title);
  await recipe.check?.();
  return attempt(session, recipe, log, (made) => addMember(family, made), { from: await findStart(family) });
}

/** Those below an image of this session, the lowest first. */
export async function unpinnedBelow(session: ConnectedSession, { labels }: Image): Promise<UnpinnedInstall[]> {
  const names = Object.keys(labels).flatMap((label) => (label.startsWith(UNPINNED_LABEL) ? [labels[label]] : []));
  return [...(await installsOf(session)).unpinned].flatMap(([name, install]) =>
    names.includes(name) ? [install] : [],
  );
}

export async function requireFolder(snapshot: Snapshot, folder: string, neededBy: string): Promise<void> {
  if (folder === '' || ['040000', '120000'].includes((await snapshot.entries()).get(folder)?.mode ?? '')) return;
  throw new UsageError('config', `${neededBy}: there is no folder "${folder}" among the files that Git would commit`);
}

import { addRecentImage, type RecentImage, recentImages } from '../../cache/recent-images.ts';
import { findImage, type Image } from '../../engine/images.ts';
import { USER, WORKSPACE } from '../../host/container-paths.ts';
import { digestOf } from '../../host/digest.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { imageName, useImage } from '../lookup.ts';
import { keyOf, saveImage } from '../recipe.ts';
import type { Attempt } from './attempt.ts';
import { type Inventory, packageLabels } from './inventory.ts';
import { fingerprint, type Reads } from './reads.ts';
import { plainRecipe, type TracedRecipe } from './recipe.ts';

/** Its value is the name of the install below an image that has unpinned dependencies. */
export const UNPINNED_LABEL = 'unpinned-';

interface Details {
  reads: Reads;
  fingerprint: string;
  contents: string;
  shortcut: Inventory['shortcut'];
  /** When it was last installed, last found to be up to date, and last tried. */
  installedAt: number;
  resolvedAt: number;
  triedAt: number;
}

export type Member = RecentImage<Details>;

/** The images that one recipe made from different states of a checkout. */
export interface Family {
  session: ConnectedSession;
  recipe: TracedRecipe;
  key: string;
}

export function familyOf(session: ConnectedSession, recipe: TracedRecipe): Family {
  return { session, recipe, key: keyOf(plainRecipe(session, recipe)) };
}

export function membersOf({ session, key }: Family): Member[] {
  return recentImages<Details>(session, key);
}

export async function fitsSnapshot({ recipe }: Family, { details }: Member): Promise<boolean> {
  return details.fingerprint === (await fingerprintOf(recipe, details.reads));
}

export async function findMember(family: Family): Promise<Image | undefined> {
  for (const member of membersOf(family)) {
    const image = (await fitsSnapshot(family, member)) && (await useImage(family.session, member.name));
    if (image) return image;
  }
  return undefined;
}

/** What the recipe would rather run on than its own `from`. */
export async function findStart(family: Family): Promise<Image | undefined> {
  const { session, recipe } = family;
  if (!recipe.chooseStart) return undefined;
  const [last] = membersOf(family);
  let earlier = last && (await findImage(session.engine, last.name));
  // The lowest of its layers, so that they do not pile up.
  while (earlier && earlier.labels.parent !== recipe.from.id) {
    earlier = earlier.labels.parent ? await findImage(session.engine, earlier.labels.parent) : undefined;
  }
  return recipe.chooseStart(earlier);
}

/** Called under the family's lock. Returns the image's name. */
export async function addMember({ session, recipe, key }: Family, attempt: Attempt): Promise<string> {
  const { builder, from, reads, inventory } = attempt;
  const now = Date.now();
  const details: Details = {
    reads,
    fingerprint: await fingerprintOf(recipe, reads),
    contents: contentsOf(inventory),
    shortcut: inventory.shortcut,
    installedAt: now,
    resolvedAt: now,
    triedAt: now,
  };
  const name = imageName(recipe.kind, digestOf(key, details.fingerprint, details.contents));
  const labels = { ...(await recipe.finish?.(builder)), ...packageLabels(inventory.packages) };
  labels[UNPINNED_LABEL + key] = inventory.isPinned ? '-' : name;
  if (keepsCheckout(recipe)) labels.snapshot = await recipe.snapshot.retain();
  else await builder.run(['find', WORKSPACE, '-mindepth', '1', '-delete'], { user: USER });
  await saveImage(session, builder, { ...plainRecipe(session, recipe), from }, name, labels);
  await addRecentImage(session, key, { name, details });
  return name;
}

export function contentsOf({ packages, digest }: Inventory): string {
  return digestOf(packages, digest);
}

function keepsCheckout(recipe: TracedRecipe): boolean {
  return recipe.keepsCheckout || Boolean(recipe.from.labels.snapshot);
}

function fingerprintOf({ snapshot, alsoReads }: TracedRecipe, reads: Reads): Promise<string> {
  return fingerprint(snapshot, reads, alsoReads?.patterns ?? []);
}

import path from 'node:path';
import { addRecentImage, recentImages } from '../../cache/recent-images.ts';
import type { Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import { RECIPES, SYSTEM_PYTHON, USER, WORKSPACE } from '../../host/container-paths.ts';
import { digestOf } from '../../host/digest.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import { type Builder, withBuilder } from '../builder.ts';
import { findOrMake, imageName, useImage } from '../lookup.ts';
import { keyOf, type Labels, type Recipe, saveImage } from '../recipe.ts';
import { fingerprint, parseReads, type Reads } from './reads.ts';

/** A recipe that runs in a checkout. Its image is reused until something that its command read changes. */
export interface TracedRecipe extends Omit<Recipe, 'downloads'> {
  snapshot: Snapshot;
  /** Where the command runs, from the snapshot's root. */
  folder: string;
  /** Does the work. Only what a command given to `traced` reads counts as read, so `inputs` must tell what it runs. */
  run(builder: Builder, traced: (command: string[]) => string[]): Promise<void>;
  /** Files that count as read although no trace may show it, and patterns of more. */
  alsoReads?: { files: string[]; patterns: string[] };
  /** Whether the image keeps the checkout, with what the command left in it. */
  keepsCheckout: boolean;
  /** Refuses input that cannot work, before a container starts. */
  check?(): Promise<void>;
  finish(builder: Builder): Promise<Labels>;
}

/** The part of a recipe that runs one command, as the tests' user, in a folder of the checkout. */
export function runningIn(folder: string, command: string[]): Pick<TracedRecipe, 'folder' | 'inputs' | 'run'> {
  const cwd = path.posix.join(WORKSPACE, folder);
  return { folder, inputs: command, run: (builder, traced) => builder.run(traced(command), { user: USER, cwd }) };
}

export function makeTracedImage(session: ConnectedSession, traced: TracedRecipe): Promise<Image> {
  const { snapshot, alsoReads = { files: [], patterns: [] } } = traced;
  const recipe = recipeOf(session, traced);
  const family = keyOf(recipe);

  const steps = async (builder: Builder) => {
    await builder.checkOut(snapshot, WORKSPACE, recipe.from.labels.snapshot);
    await traced.run(builder, (command) => [SYSTEM_PYTHON, '-I', `${RECIPES}/trace.py`, WORKSPACE, ...command]);
    const reads = parseReads(await builder.take('reads'));
    if (reads !== 'everything') reads.files.push(...alsoReads.files);
    const labels = await traced.finish(builder);
    if (traced.keepsCheckout) labels.snapshot = await snapshot.retain();
    else await builder.run(['find', WORKSPACE, '-mindepth', '1', '-delete'], { user: USER });
    const name = await saveImage(session, builder, recipe, await nameFor(traced, family, reads), labels);
    await addRecentImage(session, family, { name, details: reads });
    return name;
  };
  return findOrMake(session, {
    key: family,
    snapshot,
    title: recipe.title,
    find: () => findTraced(session, traced),
    make: async (log) => {
      await requireFolder(snapshot, traced.folder, recipe.title);
      await traced.check?.();
      return withBuilder(session, recipe, log, steps);
    },
  });
}

export async function findTraced(session: ConnectedSession, traced: TracedRecipe): Promise<Image | undefined> {
  const family = familyOf(session, traced);
  for (const { name, details } of recentImages<Reads>(session, family)) {
    const image = name === (await nameFor(traced, family, details)) && (await useImage(session, name));
    if (image) return image;
  }
  return undefined;
}

export function familyOf(session: ConnectedSession, traced: TracedRecipe): string {
  return keyOf(recipeOf(session, traced));
}

export async function requireFolder(snapshot: Snapshot, folder: string, neededBy: string): Promise<void> {
  if (folder === '' || ['040000', '120000'].includes((await snapshot.entries()).get(folder)?.mode ?? '')) return;
  throw new UsageError('config', `${neededBy}: there is no folder "${folder}" among the files that Git would commit`);
}

function recipeOf({ projectId }: ConnectedSession, traced: TracedRecipe): Recipe {
  const scripts = ['checkout.sh', 'recipes/trace.py', ...traced.scripts];
  const inputs = [projectId, traced.folder, traced.alsoReads, traced.inputs];
  return { ...traced, scripts, inputs, downloads: 'project' };
}

async function nameFor({ kind, snapshot, alsoReads }: TracedRecipe, family: string, reads: Reads): Promise<string> {
  return imageName(kind, digestOf(family, await fingerprint(snapshot, reads, alsoReads?.patterns ?? [])));
}

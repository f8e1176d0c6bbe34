import path from 'node:path';
import type { Image } from '../engine/images.ts';
import { UsageError } from '../errors.ts';
import type { Snapshot } from '../git/types.ts';
import { digestOf } from '../host/digest.ts';
import { type Facts, keyOf, type Recipe, save } from './bake.ts';
import { type Bench, onBench } from './bench.ts';
import { findOrMake, imageName, useImage } from './images.ts';
import { RECIPES, SYSTEM_PYTHON, USER, WORKSPACE } from './layout.ts';
import { fingerprint, parseReads, type Reads } from './reads.ts';
import { addVariant, variantsOf } from './variants.ts';
import type { Workshop } from './workshop.ts';

/** A recipe that runs in a checkout. Its image is reused until something that its command read changes. */
export interface TracedRecipe extends Omit<Recipe, 'downloads'> {
  snapshot: Snapshot;
  /** Where the command runs, from the snapshot's root. */
  folder: string;
  command: string[];
  /** Files that count as read although no trace may show it, and patterns of more. */
  alsoReads?: { files: string[]; patterns: string[] };
  /** Whether the image keeps the checkout, with what the command left in it. */
  keepsCheckout: boolean;
  /** Refuses input that cannot work, before a container starts. */
  check?(): Promise<void>;
  finish(bench: Bench): Promise<Facts>;
}

export function bakeTraced(workshop: Workshop, traced: TracedRecipe): Promise<Image> {
  const { snapshot, alsoReads = { files: [], patterns: [] } } = traced;
  const recipe = recipeOf(workshop, traced);
  const family = keyOf(recipe);

  const steps = async (bench: Bench) => {
    await bench.checkOut(snapshot, WORKSPACE);
    const cwd = path.posix.join(WORKSPACE, traced.folder);
    await bench.run([SYSTEM_PYTHON, '-I', `${RECIPES}/trace.py`, WORKSPACE, ...traced.command], { user: USER, cwd });
    const reads = parseReads(await bench.take('reads'));
    if (reads !== 'everything') reads.files.push(...alsoReads.files);
    const facts = await traced.finish(bench);
    if (traced.keepsCheckout) facts.snapshot = await snapshot.retain();
    else await bench.run(['find', WORKSPACE, '-mindepth', '1', '-delete'], { user: USER });
    const name = await save(workshop, bench, recipe, await nameFor(traced, family, reads), facts);
    await addVariant(workshop, family, { name, note: reads });
    return name;
  };
  return findOrMake(workshop, {
    key: family,
    title: recipe.title,
    find: () => findTraced(workshop, traced),
    make: async (log) => {
      await requireFolder(snapshot, traced.folder, recipe.title);
      await traced.check?.();
      return onBench(workshop, recipe, log, steps);
    },
  });
}

export async function findTraced(workshop: Workshop, traced: TracedRecipe): Promise<Image | undefined> {
  const family = familyOf(workshop, traced);
  for (const { name, note } of variantsOf<Reads>(workshop, family)) {
    const image = name === (await nameFor(traced, family, note)) && (await useImage(workshop, name));
    if (image) return image;
  }
  return undefined;
}

export function familyOf(workshop: Workshop, traced: TracedRecipe): string {
  return keyOf(recipeOf(workshop, traced));
}

export async function requireFolder(snapshot: Snapshot, folder: string, neededBy: string): Promise<void> {
  if (folder === '' || ['040000', '120000'].includes((await snapshot.entries()).get(folder)?.mode ?? '')) return;
  throw new UsageError('config', `${neededBy}: there is no folder "${folder}" among the files that Git would commit`);
}

function recipeOf({ projectId }: Workshop, traced: TracedRecipe): Recipe {
  const scripts = ['checkout.sh', 'recipes/trace.py', ...traced.scripts];
  const inputs = [projectId, traced.folder, traced.command, traced.alsoReads, traced.inputs];
  return { ...traced, scripts, inputs, downloads: 'project' };
}

async function nameFor({ kind, snapshot, alsoReads }: TracedRecipe, family: string, reads: Reads): Promise<string> {
  return imageName(kind, digestOf(family, await fingerprint(snapshot, reads, alsoReads?.patterns ?? [])));
}

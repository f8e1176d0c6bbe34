import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeWithDescendants } from '../engine/inventory.ts';
import { lastUsed, markUsed } from './usage.ts';
import type { Workshop } from './workshop.ts';

/** One of the images that a recipe made from different states of a checkout. */
export interface Variant<Note> {
  name: string;
  note: Note;
}

// Enough to switch between a few branches without installing again.
const KEPT_VARIANTS = 4;

/** Most recently used first. */
export function variantsOf<Note>({ cacheFolder }: Workshop, family: string): Variant<Note>[] {
  try {
    const variants: Variant<Note>[] = JSON.parse(readFileSync(fileOf(cacheFolder, family), 'utf8'));
    return variants.sort((first, second) => lastUsed(cacheFolder, second.name) - lastUsed(cacheFolder, first.name));
  } catch {
    // A list that is missing or damaged costs one more build.
    return [];
  }
}

/** Called under the family's lock. */
export async function addVariant<Note>(workshop: Workshop, family: string, variant: Variant<Note>): Promise<void> {
  const variants = [variant, ...variantsOf<Note>(workshop, family).filter(({ name }) => name !== variant.name)];
  const file = fileOf(workshop.cacheFolder, family);
  markUsed(workshop.cacheFolder, variant.name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(variants.slice(0, KEPT_VARIANTS)));
  renameSync(`${file}.${process.pid}`, file);
  for (const { name } of variants.slice(KEPT_VARIANTS)) await removeWithDescendants(workshop.engine, name);
}

function fileOf(cacheFolder: string, family: string): string {
  return path.join(cacheFolder, 'variants', `${family}.json`);
}

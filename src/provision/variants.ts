import { removeWithDescendants } from '../engine/inventory.ts';
import { readNote, writeNote } from './notes.ts';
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
  const variants = readNote<Variant<Note>[]>(cacheFolder, family) ?? [];
  return variants.sort((first, second) => lastUsed(cacheFolder, second.name) - lastUsed(cacheFolder, first.name));
}

/** Called under the family's lock. */
export async function addVariant<Note>(workshop: Workshop, family: string, variant: Variant<Note>): Promise<void> {
  const variants = [variant, ...variantsOf<Note>(workshop, family).filter(({ name }) => name !== variant.name)];
  markUsed(workshop.cacheFolder, variant.name);
  writeNote(workshop.cacheFolder, family, variants.slice(0, KEPT_VARIANTS));
  for (const { name } of variants.slice(KEPT_VARIANTS)) await removeWithDescendants(workshop.engine, name);
}

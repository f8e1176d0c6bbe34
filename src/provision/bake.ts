import { commitImage, findImage, type Image } from '../engine/images.ts';
import { digestOf } from '../host/digest.ts';
import { type Bench, type BenchSpec, onBench } from './bench.ts';
import { findOrMake, imageName, useImage } from './images.ts';
import { readScript } from './scripts.ts';
import type { Workshop } from './workshop.ts';

/** Raise it when the steps written in TypeScript change what an image holds. Scripts are hashed themselves. */
const RECIPE_VERSION = 1;

export type Facts = Record<string, string>;

/** How to make one image from another. Everything that shapes the result is in `from`, `scripts`, `inputs` or `env`. */
export interface Recipe extends BenchSpec {
  kind: string;
  /** The files under docker/ that it runs. */
  scripts: string[];
  inputs: unknown;
  /** The image's own variables. Never a secret. */
  env?: Record<string, string>;
}

export function keyOf({ kind, from, scripts, inputs, env }: Recipe): string {
  return digestOf(RECIPE_VERSION, kind, from.id, scripts.map(readScript), inputs, env);
}

/**
 * The recipe's image, made now if it is missing. Steps run by exec and the container is then committed, because
 * a Dockerfile could neither mount a download cache nor keep a mirror's password out of its history on every engine.
 */
export function bake(workshop: Workshop, recipe: Recipe, steps: (bench: Bench) => Promise<Facts>): Promise<Image> {
  const key = keyOf(recipe);
  const name = imageName(recipe.kind, key);
  return findOrMake(workshop, {
    key,
    title: recipe.title,
    find: () => useImage(workshop, name),
    make: (log) =>
      onBench(workshop, recipe, log, async (bench) => save(workshop, bench, recipe, name, await steps(bench))),
  });
}

export async function save(
  workshop: Workshop,
  bench: Bench,
  recipe: Recipe,
  name: string,
  facts: Facts,
): Promise<string> {
  // The same name means the same inputs, and others may have been built on that image.
  if (await findImage(workshop.engine, name)) return name;
  const config = { facts: { ...facts, kind: recipe.kind, parent: recipe.from.id }, env: recipe.env ?? {} };
  await commitImage(bench.container, name, config, workshop.signal);
  return name;
}

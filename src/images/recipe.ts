import { commitImage, findImage, type Image } from '../engine/images.ts';
import { digestOf } from '../host/digest.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type Builder, type BuilderSpec, withBuilder } from './builder.ts';
import { describerOf } from './describer.ts';
import { findOrMake, imageName, useImage } from './lookup.ts';
import { readScript } from './scripts.ts';

/** Raise it when the steps written in TypeScript change what an image holds. Scripts are hashed themselves. */
const RECIPE_VERSION = 2;

export type Labels = Record<string, string>;

/** How to make one image from another. Everything that shapes the result is in `from`, `scripts`, `inputs` or `env`. */
export interface Recipe extends BuilderSpec {
  kind: string;
  /** The files under docker/ that it runs. */
  scripts: string[];
  inputs: unknown;
  /** The image's own variables. Never a secret. */
  env?: Record<string, string>;
}

export function keyOf({ kind, from, scripts, inputs, env }: Recipe): string {
  return digestOf(RECIPE_VERSION, kind, from.id, from.platform, scripts.map(readScript), inputs, env);
}

/**
 * The recipe's image, made now if it is missing. Steps run by exec and the container is then committed, because
 * a Dockerfile could neither mount a download cache nor keep a mirror's password out of its history on every engine.
 */
export function makeImage(
  session: ConnectedSession,
  recipe: Recipe,
  steps: (builder: Builder) => Promise<Labels>,
): Promise<Image> {
  const describer = describerOf(session);
  if (describer) return describer.image(recipe, steps);
  const key = keyOf(recipe);
  const name = imageName(recipe.kind, key);
  return findOrMake(session, {
    key,
    title: recipe.title,
    find: () => useImage(session, name),
    make: (log) =>
      withBuilder(session, recipe, log, async (builder) =>
        saveImage(session, builder, recipe, name, await steps(builder)),
      ),
  });
}

export async function saveImage(
  session: ConnectedSession,
  builder: Builder,
  recipe: Recipe,
  name: string,
  labels: Labels,
): Promise<string> {
  // The same name means the same inputs, and others may have been built on that image.
  if (await findImage(session.engine, name)) return name;
  // The images above it inherit the project.
  const owner = recipe.cache === 'project' && { project: session.projectId };
  const config = { labels: { ...labels, ...owner, kind: recipe.kind, parent: recipe.from.id }, env: recipe.env ?? {} };
  builder.log('Saving the image');
  await commitImage(builder.container, name, config, session.signal);
  return name;
}

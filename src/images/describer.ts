import type { Image } from '../engine/images.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Builder } from './builder.ts';

export interface DescribedRecipe {
  kind: string;
  title: string;
  from: Image;
  /** The files under docker/ that it runs. */
  scripts: string[];
  env?: Record<string, string>;
}

/** Writes recipes down in place of running them, so that a dev container's Dockerfile comes from the same ones. */
export interface Describer {
  base: Image;
  image(recipe: DescribedRecipe, steps: (builder: Builder) => Promise<Record<string, string>>): Promise<Image>;
  /** For a recipe that needs the checkout. */
  install(recipe: DescribedRecipe, steps: (builder: Builder) => Promise<void>): Promise<Image>;
}

export function describerOf(session: ConnectedSession & { describer?: Describer }): Describer | undefined {
  return session.describer;
}

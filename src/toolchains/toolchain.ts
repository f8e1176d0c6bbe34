import type { Image } from '../engine/images.ts';
import type { Builder } from '../images/builder.ts';
import type { Labels } from '../images/recipe.ts';
import type { ConnectedSession } from '../session/connect.ts';

/** One language in one version: an image, an install and variables. */
export interface Toolchain {
  /** The labels of its image that the receipt shows as versions. */
  versions: string[];
  /** What `contract lock` resolves for it on conda-forge. */
  condaSpecs?: string[];
  /** Adds its programs, with the variables that find them. No code of the checkout runs, so projects share the result. */
  add(session: ConnectedSession, from: Image): Promise<Image>;
  /** Installs the project's dependencies, on an image that has every toolchain of the suite. */
  install?(session: ConnectedSession, from: Image): Promise<Image>;
  precompile?: Precompiler;
}

/** Does once, for an image with a checkout, what each run would otherwise repeat. */
export interface Precompiler {
  scripts: string[];
  /** `imported` are the files that earlier runs had to compile. */
  run(builder: Builder, imported: string[]): Promise<Labels>;
  /** A command that prints the files which a run has compiled, if the image leaves any to it. */
  listCompiled(image: Image): string[] | undefined;
}

/** The image's PATH with these folders first. */
export function pathWith(from: Image, ...folders: string[]): string {
  return [...folders, from.env.PATH].join(':');
}

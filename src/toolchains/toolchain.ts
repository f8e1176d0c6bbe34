import type { Image } from '../engine/images.ts';
import type { Builder } from '../images/builder.ts';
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
  /** Does once, for the checkout in an image, what each run would otherwise repeat. */
  precompile?: { scripts: string[]; run(builder: Builder): Promise<void> };
}

/** The image's PATH with these folders first. */
export function pathWith(from: Image, ...folders: string[]): string {
  return [...folders, from.env.PATH].join(':');
}

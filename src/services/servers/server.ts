import type { Image } from '../../engine/images.ts';
import type { ImageService } from '../../project/tables/services.ts';
import type { ConnectedSession } from '../../session/connect.ts';

/** A server in one version and with its settings. It listens on localhost only, at the service's `port`. */
export interface Server {
  /** Its key in contracts.toml, and the label that holds its exact version in an image that we built. */
  name: string;
  /** What `contract lock` resolves for it on conda-forge. */
  condaSpecs?: string[] | undefined;
  /** Makes its image, with the data folder ready. Undefined if no package can have this version. */
  build: ((session: ConnectedSession) => Promise<Image>) | undefined;
  /** The same service from its makers' image, if they have one. */
  official: ImageService | undefined;
  user: string;
  dataFolder: string;
  command(dataFolder: string): string[];
  /** What it prints once it takes connections. */
  readyLine: RegExp;
}

/** How long a server may take to get ready. An official image first makes its data folder. */
export const SERVER_TIMEOUT = '3m';

/** "latest" is conda-forge's newest, and never older than the newest major version that we know of. */
export function condaSpec(name: string, version: string, newestKnown: number): string {
  return version === 'latest' ? `${name}>=${newestKnown}` : `${name}=${version}`;
}

import * as z from 'zod';
import type { Image } from '../../engine/images.ts';
import type { Labels } from '../recipe.ts';

const LABEL = 'packages-';

export const inventorySchema = z.object({
  /** Each version, by toolchain and name. */
  packages: z.record(z.string().regex(/^\w+$/), z.record(z.string(), z.string())),
  /** False if the same checkout could install something else another day. */
  isPinned: z.boolean(),
  /** Tells apart two installs of the same versions. */
  digest: z.string().optional(),
  /** A quick command. While it prints the same, the install would give the same. */
  shortcut: z.object({ command: z.array(z.string()), output: z.string() }).optional(),
});

/** What an install put in place. */
export type Inventory = z.output<typeof inventorySchema>;

export type Packages = Inventory['packages'];

/** An image inherits labels, so it lists the packages of the last install of each toolchain below it. */
export function packageLabels(packages: Packages): Labels {
  return Object.fromEntries(
    Object.entries(packages).map(([name, versions]) => [LABEL + name, JSON.stringify(versions)]),
  );
}

export function packagesOf({ labels }: Image): Packages {
  const lists = Object.entries(labels).filter(([label]) => label.startsWith(LABEL));
  return Object.fromEntries(lists.map(([label, list]) => [label.slice(LABEL.length), JSON.parse(list)]));
}

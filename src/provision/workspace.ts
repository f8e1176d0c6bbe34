import type { Image } from '../engine/images.ts';
import type { Transfer } from '../git/types.ts';
import { digestOf } from '../host/digest.ts';
import { keyOf, type Recipe, save } from './bake.ts';
import { onBench } from './bench.ts';
import { findOrMake, imageName, useImage } from './images.ts';
import { RECIPES, WORKSPACE } from './layout.ts';
import { compileBytecode } from './python.ts';
import { scriptsIn } from './scripts.ts';
import { addVariant, variantsOf } from './variants.ts';
import type { Workshop } from './workshop.ts';

// Past these, sending the difference and compiling it in every run costs more than making the image again.
const MAX_CHANGED_FILES = 100;
const MAX_CHANGED_BYTES = 4 * 2 ** 20;

/** The installed image with a recent snapshot of the checkout, its bytecode, and the scripts that run the tests. */
export async function workspaceImage(workshop: Workshop, installed: Image): Promise<Image> {
  const snapshot = await workshop.snapshot;
  const recipe: Recipe = {
    kind: 'workspace',
    title: 'checkout and bytecode',
    from: installed,
    scripts: [
      'checkout.sh',
      'recipes/bytecode.py',
      'recipes/compile-scripts.sh',
      ...scriptsIn('run'),
      ...scriptsIn('pytest'),
    ],
    inputs: workshop.certificates,
    downloads: 'none',
  };
  const family = keyOf(recipe);
  const find = async () => {
    for (const { name } of variantsOf(workshop, family)) {
      const image = await useImage(workshop, name);
      if (image && isSmall(await transferTo(workshop, image))) return image;
    }
    return undefined;
  };
  const make = (log: (line: string) => void) =>
    onBench(workshop, recipe, log, async (bench) => {
      await bench.checkOut(snapshot, WORKSPACE, installed.facts.snapshot);
      await compileBytecode(bench, WORKSPACE);
      await bench.run(['sh', `${RECIPES}/compile-scripts.sh`]);
      const base = await snapshot.retain();
      const name = await save(workshop, bench, recipe, imageName(recipe.kind, digestOf(family, base)), {
        snapshot: base,
      });
      await addVariant(workshop, family, { name, note: null });
      return name;
    });
  return findOrMake(workshop, { key: family, title: recipe.title, find, make });
}

/** What brings the image's checkout up to date. */
export function transferTo(workshop: Workshop, { facts }: Image): Promise<Transfer | undefined> {
  return workshop.once(`transfer ${facts.snapshot}`, async () => (await workshop.snapshot).transfer(facts.snapshot));
}

function isSmall(transfer: Transfer | undefined): boolean {
  return !transfer || (transfer.changedFiles <= MAX_CHANGED_FILES && transfer.bytes <= MAX_CHANGED_BYTES);
}

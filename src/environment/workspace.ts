import { IMPORTED, readMetadata } from '../cache/metadata.ts';
import { addRecentImage, recentImages } from '../cache/recent-images.ts';
import type { Image } from '../engine/images.ts';
import { SCRIPTS, SYSTEM_PYTHON, WORKSPACE } from '../host/container-paths.ts';
import { digestOf } from '../host/digest.ts';
import { withBuilder } from '../images/builder.ts';
import { findOrMake, imageName, useImage } from '../images/lookup.ts';
import { keyOf, type Recipe, saveImage } from '../images/recipe.ts';
import { scriptsIn } from '../images/scripts.ts';
import { RUNNERS } from '../runners/runners.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Transfer } from '../snapshots/types.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';

// Past these, sending the difference and compiling it in every run costs more than making the image again.
const MAX_CHANGED_FILES = 100;
const MAX_CHANGED_BYTES = 4 * 2 ** 20;

/**
 * The installed image with a recent snapshot of the checkout, its bytecode, and the scripts that run the tests. With
 * `imported`, only one that has compiled just those will do.
 */
export async function workspaceImage(
  session: ConnectedSession,
  installed: Image,
  toolchains: Toolchain[],
  imported?: string[],
): Promise<Image> {
  const snapshot = await session.snapshot;
  const wanted = imported && digestOf(imported);
  const recipe: Recipe = {
    kind: 'workspace',
    title: 'checkout and bytecode',
    from: installed,
    scripts: [
      'checkout.sh',
      ...toolchains.flatMap(({ precompile }) => precompile?.scripts ?? []),
      ...scriptsIn('run'),
      ...RUNNERS.flatMap(({ scripts }) => scripts),
    ],
    inputs: [session.projectId, session.certificates],
    downloads: 'none',
    cache: 'project',
  };
  const family = keyOf(recipe);
  const find = async () => {
    for (const { name } of recentImages(session, family)) {
      const image = await useImage(session, name);
      if (wanted && image?.labels.imported !== wanted) continue;
      if (image && isSmall(await transferTo(session, image))) return image;
    }
    return undefined;
  };
  const make = (log: (line: string) => void) =>
    withBuilder(session, recipe, log, async (builder) => {
      await builder.checkOut(snapshot, WORKSPACE, installed.labels.snapshot);
      const files = imported ?? readMetadata<string[]>(session, IMPORTED) ?? [];
      const [base, ...results] = await Promise.all([
        snapshot.retain(),
        ...toolchains.map(({ precompile }) => precompile?.run(builder, files)),
        // The tests' user may not write bytecode beside our scripts.
        builder.run([SYSTEM_PYTHON, '-I', '-m', 'compileall', '-qf', `${SCRIPTS}/run`]),
      ]);
      for (const runner of RUNNERS) await runner.install(builder);
      const labels = Object.assign({ snapshot: base, imported: digestOf(files) }, ...results);
      const name = imageName(recipe.kind, digestOf(family, base, labels.imported));
      await saveImage(session, builder, recipe, name, labels);
      await addRecentImage(session, family, { name, details: null });
      return name;
    });
  return findOrMake(session, { key: family, variant: `${snapshot.id} ${wanted}`, title: recipe.title, find, make });
}

/** What brings the image's checkout up to date. */
export async function transferTo(session: ConnectedSession, { labels }: Image): Promise<Transfer | undefined> {
  const snapshot = await session.snapshot;
  return session.once(`transfer ${labels.snapshot} ${snapshot.id}`, () => snapshot.transfer(labels.snapshot));
}

function isSmall(transfer: Transfer | undefined): boolean {
  return !transfer || (transfer.changedFiles <= MAX_CHANGED_FILES && transfer.bytes <= MAX_CHANGED_BYTES);
}

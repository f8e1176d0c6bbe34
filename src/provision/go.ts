import type { Image } from '../engine/images.ts';
import { EnvironmentError, hasCode } from '../errors.ts';
import type { Snapshot } from '../git/types.ts';
import { LOCK_FILE } from '../project/lock.ts';
import { repositoryPath } from '../project/paths.ts';
import type { BuildConfig } from '../project/schema.ts';
import { bake } from './bake.ts';
import { BUILDS, RECIPES } from './layout.ts';
import { locked } from './locked.ts';
import { toolsImage } from './toolchains.ts';
import { bakeTraced } from './traced.ts';
import type { Workshop } from './workshop.ts';

/** Where a build's code is: a snapshot, and the folder in it that stands for the source's or project's root. */
export interface BuildOrigin {
  snapshot: Snapshot;
  folder: string;
  isPinned: boolean;
}

export async function goImage(workshop: Workshop, version: string): Promise<Image> {
  const expected = locked(workshop.lock, 'go', version);
  const scripts = ['recipes/go.sh', 'recipes/apt.sh'];
  const recipe = { kind: 'go', title: `Go ${version}`, from: await toolsImage(workshop), scripts, inputs: version };
  const install = ['sh', `${RECIPES}/go.sh`, version];
  const image = await bake(workshop, { ...recipe, downloads: 'shared' }, async (bench) => {
    const origin = await bench.run(install).then(
      () => 'download',
      async (error: unknown) => {
        const { packHostGo } = await import('./host-go.ts');
        const input = hasCode(error, 'provision') && (await packHostGo(workshop, version));
        if (!input) throw error;
        await bench.run([...install, 'host'], { input });
        return 'host';
      },
    );
    return { go: version, 'go-digest': await bench.take('go-digest'), 'go-origin': origin };
  });
  const found = image.facts['go-digest'];
  if (!expected || expected === found) return image;
  throw new EnvironmentError(
    'lock-mismatch',
    `Go ${version} does not match ${LOCK_FILE}\nlocked ${expected}\nfound  ${found}`,
    {
      fix: `Check where it came from (${image.facts['go-origin']}). To get it again: docker rmi ${image.name}`,
    },
  );
}

function buildCommand(name: string, build: BuildConfig, isPinned: boolean): string[] {
  // A stamp of the project's own commit would rebuild the program after every commit.
  return ['sh', `${RECIPES}/go-build.sh`, `${BUILDS}/${name}`, build.package, ...(isPinned ? [] : ['-buildvcs=false'])];
}

/** An image that holds the program, and its build info as a fact. */
export async function buildImage(
  workshop: Workshop,
  name: string,
  build: BuildConfig,
  origin: BuildOrigin,
): Promise<Image> {
  return bakeTraced(workshop, {
    kind: 'build',
    title: `build ${name}`,
    from: await goImage(workshop, build.go),
    scripts: ['recipes/go-build.sh'],
    inputs: [],
    snapshot: origin.snapshot,
    folder: repositoryPath(origin.folder, build.path ?? '.'),
    command: buildCommand(name, build, origin.isPinned),
    keepsCheckout: false,
    finish: async (bench) => ({ 'build-info': (await bench.take('build-info')).slice(0, 50_000) }),
  });
}

import type { Image } from '../../engine/images.ts';
import { EnvironmentError, hasCode } from '../../errors.ts';
import { BUILDS, RECIPES, USER } from '../../host/container-paths.ts';
import { copyFromImage } from '../../images/copy.ts';
import { locked } from '../../images/locked.ts';
import { makeImage } from '../../images/recipe.ts';
import { toolsImage } from '../../images/tools.ts';
import { makeTracedImage, runningIn } from '../../images/traced/traced.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { BuildConfig } from '../../project/schema.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import { pathWith, type Toolchain } from '../toolchain.ts';

/** Where a build's code is: a snapshot, and the folder in it that stands for the source's or project's root. */
export interface BuildOrigin {
  snapshot: Snapshot;
  folder: string;
  isPinned: boolean;
}

/** Go on the PATH of any image, in place of an earlier one. */
export function goToolchain(version: string): Toolchain {
  return {
    versions: ['go'],
    async add(session, from) {
      const go = await goImage(session, version);
      const env = { PATH: pathWith(from, '/opt/go/bin', `/home/${USER}/go/bin`) };
      const recipe = { kind: 'go', title: `add Go ${version}`, from, scripts: [], inputs: go.id, env };
      return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
        await builder.run(['rm', '-rf', '/opt/go']);
        await copyFromImage(session, { from: go, paths: ['/opt/go'] }, builder);
        return { go: go.labels.go as string };
      });
    },
  };
}

export async function goImage(session: ConnectedSession, version: string): Promise<Image> {
  const expected = locked(session.lock, 'go', version);
  const scripts = ['recipes/go.sh', 'recipes/go-digest.sh', 'recipes/apt.sh'];
  const recipe = { kind: 'go', title: `Go ${version}`, from: await toolsImage(session), scripts, inputs: version };
  const install = ['sh', `${RECIPES}/go.sh`, version];
  const image = await makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    const origin = await builder.run(install).then(
      () => 'download',
      async (error: unknown) => {
        const { packHostGo } = await import('./host-go.ts');
        const input = hasCode(error, 'provision') && (await packHostGo(session, version));
        if (!input) throw error;
        await builder.run([...install, 'host'], { input });
        return 'host';
      },
    );
    return { go: await builder.take('go'), 'go-digest': await builder.take('go-digest'), 'go-origin': origin };
  });
  const found = image.labels['go-digest'];
  if (!expected || expected === found) return image;
  throw new EnvironmentError(
    'lock-mismatch',
    `Go ${version} does not match ${LOCK_FILE}\nlocked ${expected}\nfound  ${found}`,
    {
      fix: `Check where it came from (${image.labels['go-origin']}). To get it again: docker rmi ${image.name}`,
    },
  );
}

function buildCommand(name: string, build: BuildConfig, isPinned: boolean): string[] {
  // A stamp of the project's own commit would rebuild the program after every commit.
  return ['sh', `${RECIPES}/go-build.sh`, `${BUILDS}/${name}`, build.package, ...(isPinned ? [] : ['-buildvcs=false'])];
}

/** An image that holds the program, and its build info as a fact. */
export async function buildImage(
  session: ConnectedSession,
  name: string,
  build: BuildConfig,
  origin: BuildOrigin,
): Promise<Image> {
  return makeTracedImage(session, {
    kind: 'build',
    title: `build ${name}`,
    from: await goImage(session, build.go),
    scripts: ['recipes/go-build.sh'],
    snapshot: origin.snapshot,
    ...runningIn(repositoryPath(origin.folder, build.path ?? '.'), buildCommand(name, build, origin.isPinned)),
    keepsCheckout: false,
    finish: async (builder) => ({ 'build-info': (await builder.take('build-info')).slice(0, 50_000) }),
  });
}

import type { Image } from '../engine/images.ts';
import { RECIPES } from '../host/container-paths.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { baseImage } from './base.ts';
import { type Labels, makeImage, type Recipe } from './recipe.ts';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const TOOLS_ENV = { LANG: 'C.UTF-8', TZ: 'UTC', PATH: SYSTEM_PATH };

export async function toolsImage(session: ConnectedSession): Promise<Image> {
  const scripts = ['recipes/tools.sh', 'recipes/apt.sh', 'recipes/tools-requirements.txt'];
  const { image: from } = await baseImage(session);
  const recipe = { kind: 'tools', title: 'Git, uv and psql', from, scripts, inputs: [], env: TOOLS_ENV };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/tools.sh`]);
    return {};
  });
}

/** Adds Debian's packages. */
export async function aptImage(session: ConnectedSession, from: Image, packages: string[]): Promise<Image> {
  if (packages.length === 0) return from;
  return addPackages(session, { kind: 'apt', title: `apt: ${packages.join(', ')}`, from }, packages, {});
}

/** Adds what builds from source take for granted on GitHub's runners. */
export function compilerImage(session: ConnectedSession, from: Image): Promise<Image> {
  const packages = ['build-essential', 'libffi-dev', 'libpq-dev', 'pkg-config', 'zlib1g-dev'];
  return addPackages(session, { kind: 'compiler', title: 'a C and C++ compiler', from }, packages, { compiler: 'gcc' });
}

function addPackages(
  session: ConnectedSession,
  recipe: Pick<Recipe, 'kind' | 'title' | 'from'>,
  inputs: string[],
  labels: Labels,
): Promise<Image> {
  const scripts = ['recipes/apt.sh'];
  return makeImage(session, { ...recipe, scripts, inputs, downloads: 'shared' }, async (builder) => {
    // Root runs nothing that an install has put on the PATH.
    await builder.run(['/bin/sh', `${RECIPES}/apt.sh`, ...inputs], { env: { PATH: SYSTEM_PATH } });
    return labels;
  });
}

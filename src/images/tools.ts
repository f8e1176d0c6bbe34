import type { Image } from '../engine/images.ts';
import { RECIPES } from '../host/container-paths.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { baseImage } from './base.ts';
import { makeImage } from './recipe.ts';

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
  const recipe = {
    kind: 'apt',
    title: `apt: ${packages.join(', ')}`,
    from,
    scripts: ['recipes/apt.sh'],
    inputs: packages,
  };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/apt.sh`, ...packages]);
    return {};
  });
}

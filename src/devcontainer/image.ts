import path from 'node:path';
import type { Image } from '../engine/images.ts';
import type { Provisioned } from '../environment/provision.ts';
import { placeholderValues, suiteVariables } from '../environment/variables.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { copyFromImage } from '../images/copy.ts';
import { makeImage } from '../images/recipe.ts';
import { readScript, scriptsIn } from '../images/scripts.ts';
import type { SuitePlan } from '../project/plan.ts';
import { POSTGRES_FOLDERS } from '../services/postgres.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { DEV_SCRIPTS } from './names.ts';
import { splitServices } from './services.ts';
import { renderStartup } from './startup.ts';
import type { DevSurroundings } from './surroundings.ts';

/** The image in which the suite runs, with its variables, its PostgreSQL, its setup commands and the user's ids. */
export async function devImage(
  session: ConnectedSession,
  plan: SuitePlan,
  provisioned: Provisioned,
  surroundings: DevSurroundings,
): Promise<Image> {
  const values = placeholderValues(provisioned, surroundings);
  const { inside } = splitServices(plan);
  const postgres = inside ? provisioned.services[inside] : undefined;
  const startup = renderStartup(plan, provisioned, values, (await session.snapshot).subfolder);
  const { owner, engineGroup, scratch } = surroundings;
  const machine = {
    OWNER: owner ? `${owner.uid}:${owner.gid}` : '',
    ENGINE_GROUP: engineGroup ?? '',
    SCRATCH: scratch,
  };
  const scripts = scriptsIn('devcontainer');
  const recipe = {
    kind: 'devcontainer',
    title: 'dev container',
    from: provisioned.image,
    scripts,
    inputs: [startup, machine, postgres?.id],
    env: {
      ...(plan.suite.docker && ownSettings(session, provisioned)),
      ...suiteVariables(plan, values, surroundings),
    },
  };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    const files = Object.fromEntries(scripts.map((name) => [path.posix.basename(name), readScript(name)]));
    for (const [name, text] of Object.entries({ ...files, 'suite.sh': startup }))
      await builder.run(['install', '-D', '--mode=644', '/dev/stdin', `${DEV_SCRIPTS}/${name}`], {
        input: Buffer.from(text),
      });
    if (postgres) await copyFromImage(session, { from: postgres, paths: POSTGRES_FOLDERS }, builder);
    await builder.run(['bash', `${DEV_SCRIPTS}/adapt.sh`], { env: machine });
    return {};
  });
}

/** With the engine at hand, `contract` can run inside too, and should use the images and mirrors that it uses here. */
function ownSettings(
  { settings: { registry, apt, conda } }: ConnectedSession,
  { base }: Provisioned,
): Record<string, string> {
  const mirrors = Object.entries({ CONTRACT_REGISTRY: registry, CONTRACT_APT: apt, CONTRACT_CONDA: conda });
  return {
    CONTRACT_BASE: base.origin,
    ...Object.fromEntries(mirrors.flatMap(([name, url]) => (url ? [[name, withoutCredentials(url)]] : []))),
  };
}

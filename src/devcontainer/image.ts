import path from 'node:path';
import type { Image } from '../engine/images.ts';
import { withoutCredentials } from '../host/secrets.ts';
import type { SuitePlan } from '../project/plan.ts';
import { bake } from '../provision/bake.ts';
import { copyFromImage } from '../provision/copy.ts';
import { POSTGRES_FOLDERS } from '../provision/postgres.ts';
import { readScript, scriptsIn } from '../provision/scripts.ts';
import type { Provisioned } from '../provision/suite.ts';
import type { Workshop } from '../provision/workshop.ts';
import { placeholderValues, suiteVariables } from '../run/variables.ts';
import { DEV_SCRIPTS } from './names.ts';
import { splitServices } from './services.ts';
import { renderStartup } from './startup.ts';
import type { DevSurroundings } from './surroundings.ts';

/** The image in which the suite runs, with its variables, its PostgreSQL, its setup commands and the user's ids. */
export async function devImage(
  workshop: Workshop,
  plan: SuitePlan,
  provisioned: Provisioned,
  surroundings: DevSurroundings,
): Promise<Image> {
  const values = placeholderValues(provisioned, surroundings);
  const { inside } = splitServices(plan);
  const postgres = inside ? provisioned.services[inside] : undefined;
  const startup = renderStartup(plan, provisioned, values, (await workshop.snapshot).subfolder);
  const { owner, engineGroup, scratch } = surroundings;
  const machine = {
    OWNER: owner ? `${owner.uid}:${owner.gid}` : '',
    ENGINE_GROUP: engineGroup ?? '',
    SCRATCH: scratch,
  };
  const scripts = scriptsIn('devcontainer');
  const recipe = {
    ...{ kind: 'devcontainer', title: 'dev container', from: provisioned.image, scripts },
    inputs: [startup, machine, postgres?.id],
    env: {
      ...(plan.suite.docker && ownSettings(workshop, provisioned)),
      ...suiteVariables(plan, values, surroundings),
    },
  };
  return bake(workshop, { ...recipe, downloads: 'none' }, async (bench) => {
    const files = Object.fromEntries(scripts.map((name) => [path.posix.basename(name), readScript(name)]));
    for (const [name, text] of Object.entries({ ...files, 'suite.sh': startup }))
      await bench.run(['install', '-D', '--mode=644', '/dev/stdin', `${DEV_SCRIPTS}/${name}`], {
        input: Buffer.from(text),
      });
    if (postgres) await copyFromImage(workshop, { from: postgres, paths: POSTGRES_FOLDERS }, bench);
    await bench.run(['bash', `${DEV_SCRIPTS}/adapt.sh`], { env: machine });
    return {};
  });
}

/** With the engine at hand, `contract` can run inside too, and should use the images and mirrors that it uses here. */
function ownSettings({ settings: { registry, apt, conda } }: Workshop, { base }: Provisioned): Record<string, string> {
  const mirrors = Object.entries({ CONTRACT_REGISTRY: registry, CONTRACT_APT: apt, CONTRACT_CONDA: conda });
  return {
    CONTRACT_BASE: base.origin,
    ...Object.fromEntries(mirrors.flatMap(([name, url]) => (url ? [[name, withoutCredentials(url)]] : []))),
  };
}

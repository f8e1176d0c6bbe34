import type { Image } from '../../engine/images.ts';
import { RECIPES, USER } from '../../host/container-paths.ts';
import { makeImage } from '../../images/recipe.ts';
import { aptImage } from '../../images/tools.ts';
import type { SuitePlan } from '../../project/plan.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { pythonSpecs, pythonToolchain } from '../../toolchains/python/python.ts';

/** The first is the venv's. The others are last on the PATH, for tox and `uv run --python`. */
export async function withPythons(session: ConnectedSession, tools: Image, plans: SuitePlan[]): Promise<Image> {
  const pythons = plans.flatMap(({ python }) => python ?? []);
  const [first] = pythons;
  if (!first) return tools;
  let image = await pythonToolchain({ ...first, apt: [] }).add(session, tools);
  const [, ...others] = new Set(pythons.map(({ version }) => version));
  for (const version of others) image = await addPython(session, image, version);
  return aptImage(session, image, [...new Set(pythons.flatMap(({ apt }) => apt))].sort());
}

function addPython(session: ConnectedSession, from: Image, version: string): Promise<Image> {
  const prefix = `/opt/python-${version}`;
  const scripts = ['recipes/python.sh', 'recipes/conda.py'];
  const env = { PATH: `${from.env.PATH}:${prefix}/bin` };
  return makeImage(
    session,
    { kind: 'python', title: `Python ${version}`, from, scripts, inputs: version, env, downloads: 'shared' },
    async (builder) => {
      await builder.run(['install', '-d', '-o', USER, '-g', USER, prefix]);
      await builder.run(['sh', `${RECIPES}/python.sh`, ...pythonSpecs(version)], {
        user: USER,
        env: { PREFIX: prefix },
      });
      return {};
    },
  );
}

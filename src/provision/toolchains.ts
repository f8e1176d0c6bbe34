import type { Image } from '../engine/images.ts';
import { UsageError } from '../errors.ts';
import { LOCK_FILE } from '../project/lock.ts';
import { bake } from './bake.ts';
import { baseImage } from './base.ts';
import { RECIPES, USER } from './layout.ts';
import { locked } from './locked.ts';
import type { Workshop } from './workshop.ts';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const TOOLS_ENV = { LANG: 'C.UTF-8', TZ: 'UTC', PATH: SYSTEM_PATH };

export const PYTHON_ENV = {
  PATH: `/opt/venv/bin:/opt/python/bin:${SYSTEM_PATH}`,
  VIRTUAL_ENV: '/opt/venv',
  UV_PROJECT_ENVIRONMENT: '/opt/venv',
  UV_PYTHON: '/opt/venv/bin/python',
  UV_PYTHON_DOWNLOADS: 'never',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
};

export async function toolsImage(workshop: Workshop): Promise<Image> {
  const scripts = ['recipes/tools.sh', 'recipes/apt.sh', 'recipes/tools-requirements.txt'];
  const { image: from } = await baseImage(workshop);
  const recipe = { kind: 'tools', title: 'Git, uv and psql', from, scripts, inputs: [], env: TOOLS_ENV };
  return bake(workshop, { ...recipe, downloads: 'shared' }, async (bench) => {
    await bench.run(['sh', `${RECIPES}/tools.sh`]);
    return {};
  });
}

export function pythonSpecs(version: string): string[] {
  return [`python=${version}`];
}

export async function pythonImage(workshop: Workshop, version: string, apt: string[]): Promise<Image> {
  const recipe = { kind: 'python', title: `Python ${version}`, user: USER, facts: ['python', 'uv'], env: PYTHON_ENV };
  const python = await condaImage(workshop, pythonSpecs(version), {
    ...recipe,
    scripts: ['recipes/pip-requirements.txt'],
  });
  if (!`${python.facts.python}.`.startsWith(`${version}.`)) {
    const message = `${LOCK_FILE} gives Python ${python.facts.python} where ${version} is asked for`;
    throw new UsageError('stale-lock', message, { fix: 'Write it again with: contract lock' });
  }
  if (apt.length === 0) return python;
  const packages = {
    kind: 'apt',
    title: `apt: ${apt.join(', ')}`,
    from: python,
    scripts: ['recipes/apt.sh'],
    inputs: apt,
  };
  return bake(workshop, { ...packages, downloads: 'shared' }, async (bench) => {
    await bench.run(['sh', `${RECIPES}/apt.sh`, ...apt]);
    return {};
  });
}

interface CondaRecipe {
  /** Also the name of its script. */
  kind: string;
  title: string;
  user?: string;
  scripts?: string[];
  /** The results that the script leaves. */
  facts: string[];
  env?: Record<string, string>;
}

export async function condaImage(
  workshop: Workshop,
  specs: string[],
  { user, facts, ...recipe }: CondaRecipe,
): Promise<Image> {
  const env = condaVariables(workshop, specs);
  const scripts = [`recipes/${recipe.kind}.sh`, 'recipes/conda.py', ...(recipe.scripts ?? [])];
  const from = await toolsImage(workshop);
  return bake(workshop, { ...recipe, from, scripts, inputs: [specs, env], downloads: 'shared' }, async (bench) => {
    await bench.run(['sh', `${RECIPES}/${recipe.kind}.sh`, ...specs], { user, env });
    return Object.fromEntries(await Promise.all(facts.map(async (name) => [name, await bench.take(name)])));
  });
}

function condaVariables({ lock }: Pick<Workshop, 'lock'>, specs: string[]): Record<string, string> {
  const packages = locked(lock, 'conda', specs.join(' '));
  return packages ? { CONDA_LOCKED: JSON.stringify(Object.entries(packages)) } : {};
}

import type { Image } from '../engine/images.ts';
import { hasCode, messageOf } from '../errors.ts';
import { RECIPES } from '../host/container-paths.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { locked } from './locked.ts';
import { makeImage } from './recipe.ts';

export interface CondaRecipe {
  kind: string;
  /** Under docker/recipes. It gets the specs as arguments. Default: named after the kind. */
  script?: string;
  title: string;
  from: Image;
  specs: string[];
  user?: string;
  scripts?: string[];
  /** The results that the script leaves. */
  labels: string[];
  env?: Record<string, string>;
}

/** Adds packages of conda-forge: those of the lock, if there is one. */
export function condaImage(session: ConnectedSession, { specs, user, labels, ...recipe }: CondaRecipe): Promise<Image> {
  const packages = locked(session.lock, 'conda', specs.join(' '));
  const env: Record<string, string> = packages ? { CONDA_LOCKED: JSON.stringify(Object.entries(packages)) } : {};
  const { script = `${recipe.kind}.sh` } = recipe;
  const scripts = [`recipes/${script}`, 'recipes/conda.py', ...(recipe.scripts ?? [])];
  return makeImage(session, { ...recipe, scripts, inputs: [specs, env], downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/${script}`, ...specs], { user, env });
    return Object.fromEntries(await Promise.all(labels.map(async (name) => [name, await builder.take(name)])));
  });
}

/** Whether conda-forge answered, and has no such packages for the platform. */
export function isUnresolvable(error: unknown): boolean {
  return hasCode(error, 'provision') && /^SolverError: Cannot solve/m.test(messageOf(error));
}

import type { Image } from '../engine/images.ts';
import { EnvironmentError, hasCode, messageOf } from '../errors.ts';
import { RECIPES, SYSTEM_PYTHON } from '../host/container-paths.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { withBuilder } from './builder.ts';
import { locked } from './locked.ts';
import { makeImage } from './recipe.ts';
import { toolsImage } from './tools.ts';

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

const SUBDIRS: Record<string, string> = { 'linux/amd64': 'linux-64', 'linux/arm64': 'linux-aarch64' };

/** Adds packages of conda-forge: those of the lock, if there is one. */
export function condaImage(session: ConnectedSession, { specs, user, labels, ...recipe }: CondaRecipe): Promise<Image> {
  const packages = locked(session.lock, 'conda', specs.join(' '));
  const env: Record<string, string> = packages ? { CONDA_LOCKED: JSON.stringify(Object.entries(packages)) } : {};
  const { script = `${recipe.kind}.sh` } = recipe;
  const scripts = [`recipes/${script}`, 'recipes/conda.py', ...(recipe.scripts ?? [])];
  return makeImage(session, { ...recipe, scripts, inputs: [specs, env], downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/${script}`, ...specs], { user, env }).catch(explain(specs, session.platform));
    return Object.fromEntries(await Promise.all(labels.map(async (name) => [name, await builder.take(name)])));
  });
}

/** The file and SHA-256 of each package that the specs need on a platform, which need not be the session's. */
export async function resolvePackages(
  session: ConnectedSession,
  specs: string[],
  platform: string,
): Promise<Record<string, string>> {
  const spec = { title: `resolve ${specs.join(' ')}`, from: await toolsImage(session), downloads: 'shared' } as const;
  const command = [SYSTEM_PYTHON, `${RECIPES}/conda.py`, 'resolve', SUBDIRS[platform] ?? '', ...specs];
  const packages = await session.phase(spec.title, (log) =>
    withBuilder(session, spec, log, (builder) => builder.capture(command).catch(explain(specs, platform))),
  );
  return Object.fromEntries(JSON.parse(packages));
}

/** Whether conda-forge answered, and has no such packages for the platform. */
export function isUnresolvable(error: unknown): boolean {
  return hasCode(error, 'provision') && /^SolverError: Cannot solve/m.test(messageOf(error));
}

function explain(specs: string[], platform: string): (error: unknown) => never {
  return (error) => {
    if (!isUnresolvable(error)) throw error;
    const message = `conda-forge has no build of ${specs.join(' with ')} for ${platform}\n${messageOf(error)}`;
    const emulate = platform === 'linux/amd64' ? '.' : ', or run under emulation: --platform linux/amd64';
    throw new EnvironmentError('provision', message, { fix: `Choose another version${emulate}` });
  };
}

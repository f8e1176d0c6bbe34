import type { Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import { condaImage } from '../../images/conda.ts';
import { makeImage } from '../../images/recipe.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import type { NodePlan } from '../../project/tables/node.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { pathWith, type Toolchain } from '../toolchain.ts';
import { addManager, installedImage, NODE_SCRIPTS } from './install.ts';
import { parseManager } from './managers.ts';

export function nodeToolchain(plan: NodePlan): Toolchain {
  return {
    versions: ['node'],
    condaSpecs: nodeSpecs(plan.version),
    add: (session, from) => nodeImage(session, from, plan.version),
    install: plan.install ? (session, from) => installedImage(session, from, plan) : undefined,
  };
}

function nodeSpecs(version: string): string[] {
  return [version === 'latest' ? 'nodejs>=25' : `nodejs=${version}`];
}

/** Adds Node and its npm, in place of any earlier Node. The version is "24", a more exact one, or "latest". */
export async function nodeImage(session: ConnectedSession, from: Image, version: string): Promise<Image> {
  const image = await condaImage(session, {
    kind: 'node',
    title: `Node ${version}`,
    from,
    specs: nodeSpecs(version),
    labels: ['node'],
    env: { PATH: pathWith(from, '/opt/node/bin'), NPM_CONFIG_UPDATE_NOTIFIER: 'false' },
  });
  if (version === 'latest' || `${image.labels.node}.`.startsWith(`${version}.`)) return image;
  const message = `${LOCK_FILE} gives Node ${image.labels.node} where ${version} is asked for`;
  throw new UsageError('stale-lock', message, { fix: 'Write it again with: contract lock' });
}

/** Adds a package manager, such as "pnpm@9" or "yarn@4.5.0", to an image that has Node. */
export function packageManagerImage(session: ConnectedSession, from: Image, request: string): Promise<Image> {
  const manager = parseManager(request, 'the package manager');
  const recipe = { kind: 'node-manager', title: request, from, scripts: NODE_SCRIPTS, inputs: manager };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await addManager(builder, manager);
    return {};
  });
}

import path from 'node:path';
import { SOURCES, WORKSPACE } from '../../host/container-paths.ts';
import { withoutCredentials } from '../../host/secrets.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { SuitePlan } from '../../project/plan.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';
import { urlOf } from '../../sources/fetch.ts';
import { IN_TREE, readLock } from '../../sources/source-lock.ts';

export interface DevSource {
  name: string;
  /** In the container. */
  folder: string;
  /** Undefined for a folder of the checkout. */
  pin?: { url: string; revision: string };
}

/** Nothing is fetched here: the container does that. */
export async function sourcesOf(
  snapshot: ProjectSnapshot,
  plans: SuitePlan[],
  notices: string[],
): Promise<DevSource[]> {
  const configs: SuitePlan['sources'] = Object.assign(
    {},
    ...plans.flatMap((plan) => [plan.sources, plan.buildSources]),
  );
  const sources: DevSource[] = [];
  for (const [name, config] of Object.entries(configs)) {
    if ('lock' in config && !(await snapshot.read(repositoryPath(snapshot.subfolder, config.lock)))) {
      notices.push(`The source "${name}" is left out, since the checkout has no ${config.lock}.`);
      continue;
    }
    const pin =
      'lock' in config ? await readLock(name, config.lock, snapshot) : { ...config, kind: 'external' as const };
    if (pin.kind === IN_TREE) sources.push({ name, folder: path.posix.join(WORKSPACE, pin.root) });
    else
      sources.push({
        name,
        folder: `${SOURCES}/${name}`,
        pin: { url: publicUrl(urlOf(pin.repository)), revision: pin.revision },
      });
  }
  return sources;
}

/** An ssh URL's user is no secret, and it needs one. */
function publicUrl(url: string): string {
  return url.startsWith('https:') ? withoutCredentials(url) : url;
}

import type { Image } from '../engine/images.ts';
import type { Provisioned } from '../environment/provision.ts';
import { describeUnlocked } from '../environment/resolve-lock.ts';
import type { SuitePlan } from '../project/plan.ts';
import { pythonOf } from '../project/tables/python.ts';
import type { Provenance } from '../report/receipt.ts';
import { SERVER_VERSIONS } from '../services/servers/servers.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { RunOptions } from '../session/options.ts';

/** The platform of GitHub's ubuntu-latest. */
const CI_PLATFORM = 'linux/amd64';

export function provenanceOf({
  base,
  toolchains,
  image,
  services,
  builds,
  sources,
  pulled,
  packages,
}: Provisioned): Provenance {
  const prefixed = (prefix: string, images: Record<string, Image>) =>
    Object.entries(images).map(([name, named]): [string, Image] => [`${prefix}.${name}`, named]);
  const others = [...prefixed('services', services), ...prefixed('builds', builds), ...prefixed('images', pulled)];
  const versions = others.flatMap(([name, { labels }]) =>
    [...SERVER_VERSIONS, 'go'].flatMap((tool) => (labels[tool] ? [[`${name}.${tool}`, labels[tool]]] : [])),
  );
  const own = toolchains.flatMap((toolchain) => toolchain.versions.map((name) => [name, image.labels[name]]));
  return {
    base: base.origin,
    images: { base: base.image.id, tests: image.id, ...Object.fromEntries(others.map(([name, { id }]) => [name, id])) },
    versions: Object.fromEntries([...own, ...versions]),
    packages,
    sources: Object.fromEntries(
      Object.entries(sources).map(([name, { repository, revision, verifiedFiles }]) => [
        name,
        { repository, revision, verifiedFiles },
      ]),
    ),
    builds: Object.fromEntries(Object.entries(builds).map(([name, { labels }]) => [name, labels['build-info'] ?? ''])),
  };
}

/** Variables are named without their values, which may be secrets. */
export async function differencesOf(
  session: ConnectedSession,
  plan: SuitePlan,
  options: RunOptions,
): Promise<string[]> {
  const { project, platform, engine } = session;
  const { suite } = plan;
  const variables = Object.keys(options.env ?? {});
  const differences = [
    platform !== CI_PLATFORM && `the platform is ${platform}, not ${CI_PLATFORM}`,
    platform !== engine.platform && `${platform} is emulated`,
    describeUnlocked(session, plan),
    options.python &&
      !pythonOf(project.config, suite).version?.includes(options.python) &&
      `--python ${options.python}`,
    variables.length > 0 && `--env ${variables.join(', ')}`,
    options.pytestArgs?.length && `extra arguments: ${options.pytestArgs.join(' ')}`,
  ];
  return [...differences.filter((text) => typeof text === 'string'), ...(await session.snapshot).differences];
}

import type { Image } from '../engine/images.ts';
import type { Provisioned } from '../environment/provision.ts';
import { LOCK_FILE } from '../project/lock.ts';
import type { SuitePlan } from '../project/plan.ts';
import { pythonOf } from '../project/tables/python.ts';
import type { Provenance } from '../report/receipt.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { RunOptions } from '../session/options.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';

/** The platform of GitHub's ubuntu-latest. */
const CI_PLATFORM = 'linux/amd64';

export function provenanceOf({ base, toolchains, image, services, builds, sources, pulled }: Provisioned): Provenance {
  const prefixed = (prefix: string, images: Record<string, Image>) =>
    Object.entries(images).map(([name, named]): [string, Image] => [`${prefix}.${name}`, named]);
  const others = [...prefixed('services', services), ...prefixed('builds', builds), ...prefixed('images', pulled)];
  const versions = others.flatMap(([name, { labels }]) =>
    ['postgres', 'go'].flatMap((tool) => (labels[tool] ? [[`${name}.${tool}`, labels[tool]]] : [])),
  );
  const own = toolchains.flatMap((toolchain) => toolchain.versions.map((name) => [name, image.labels[name]]));
  return {
    base: base.origin,
    images: { base: base.image.id, tests: image.id, ...Object.fromEntries(others.map(([name, { id }]) => [name, id])) },
    versions: Object.fromEntries([...own, ...versions]),
    packages: {},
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
  const { project, platform, engine, lock } = session;
  const { suite, services } = plan;
  const variables = Object.keys(options.env ?? {});
  const usesImages = suite.images.length > 0 || Object.values(services).some((service) => 'image' in service);
  const isLocked =
    lock && toolchainsOf(plan).every(({ condaSpecs }) => !condaSpecs || lock.conda[condaSpecs.join(' ')]);
  const differences = [
    platform !== CI_PLATFORM && `the platform is ${platform}, not ${CI_PLATFORM}`,
    platform !== engine.platform && `${platform} is emulated`,
    project.lock && !isLocked && `${LOCK_FILE} does not cover this run, so its toolchains are not locked`,
    lock && !lock.images && usesImages && `${LOCK_FILE} does not cover the images that are pulled`,
    options.python &&
      !pythonOf(project.config, suite).version?.includes(options.python) &&
      `--python ${options.python}`,
    variables.length > 0 && `--env ${variables.join(', ')}`,
    options.pytestArgs?.length && `extra arguments: ${options.pytestArgs.join(' ')}`,
  ];
  return [...differences.filter((text) => typeof text === 'string'), ...(await session.snapshot).differences];
}

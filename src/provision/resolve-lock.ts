import { EnvironmentError } from '../errors.ts';
import type { PlatformLock } from '../project/lock.ts';
import type { SuitePlan } from '../project/plan.ts';
import { baseImage } from './base.ts';
import { onBench } from './bench.ts';
import { goImage } from './go.ts';
import { RECIPES, SYSTEM_PYTHON } from './layout.ts';
import { postgresSpecs } from './postgres.ts';
import { pulledImage } from './pulled.ts';
import { pythonSpecs, toolsImage } from './toolchains.ts';
import type { Workshop } from './workshop.ts';

const CONDA_SUBDIRS: Record<string, string> = { 'linux/amd64': 'linux-64', 'linux/arm64': 'linux-aarch64' };

/** The newest toolchains and images that satisfy the plans on the workshop's platform. */
export async function resolveLock(lockedWorkshop: Workshop, plans: SuitePlan[]): Promise<PlatformLock> {
  const workshop = { ...lockedWorkshop, lock: undefined };
  const services = plans.flatMap((plan) => Object.values(plan.services));
  const specs = [
    ...plans.map((plan) => pythonSpecs(plan.python.version)),
    ...services.flatMap((service) => ('postgres' in service ? [postgresSpecs(service)] : [])),
  ];
  const { origin } = await baseImage(workshop);
  const images = [
    ...(origin === 'bootstrap' || workshop.settings.base ? [] : [{ image: origin }]),
    ...plans.flatMap((plan) => plan.suite.images.map((image) => ({ image }))),
    ...services.flatMap((service) => ('image' in service ? [service] : [])),
  ];
  const goVersions = plans.flatMap((plan) => Object.values(plan.builds).map((build) => build.go));
  const [conda, go, digests] = await Promise.all([
    resolveEach(
      specs.map((list) => list.join(' ')),
      (request) => resolvePackages(workshop, request),
    ),
    resolveEach(goVersions, async (version) => (await goImage(workshop, version)).facts['go-digest'] as string),
    resolveEach(
      images.map(({ image }) => image),
      (name) => resolveImage(workshop, images.find(({ image }) => image === name) ?? { image: name }),
    ),
  ]);
  return { conda, go, images: digests };
}

async function resolveEach<Value>(
  keys: string[],
  resolve: (key: string) => Promise<Value>,
): Promise<Record<string, Value>> {
  return Object.fromEntries(await Promise.all([...new Set(keys)].sort().map(async (key) => [key, await resolve(key)])));
}

async function resolvePackages(workshop: Workshop, request: string): Promise<Record<string, string>> {
  const spec = { title: `resolve ${request}`, from: await toolsImage(workshop), downloads: 'shared' } as const;
  const command = [
    SYSTEM_PYTHON,
    `${RECIPES}/conda.py`,
    'resolve',
    CONDA_SUBDIRS[workshop.platform] ?? '',
    ...request.split(' '),
  ];
  const packages = await workshop.phase(spec.title, (log) =>
    onBench(workshop, spec, log, (bench) => bench.capture(command)),
  );
  return Object.fromEntries(JSON.parse(packages));
}

async function resolveImage(
  workshop: Workshop,
  { image, platform }: { image: string; platform?: string | undefined },
): Promise<string> {
  const { digest } = await pulledImage(workshop, { name: image, platform, refresh: true });
  if (digest) return digest;
  throw new EnvironmentError('pull', `the registry gave no digest for ${image}`);
}

import { EnvironmentError } from '../errors.ts';
import { RECIPES, SYSTEM_PYTHON } from '../host/container-paths.ts';
import { baseImage } from '../images/base.ts';
import { withBuilder } from '../images/builder.ts';
import { pulledImage } from '../images/pulled.ts';
import { toolsImage } from '../images/tools.ts';
import type { PlatformLock } from '../project/lock.ts';
import type { SuitePlan } from '../project/plan.ts';
import { postgresSpecs } from '../services/postgres.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { goImage } from '../toolchains/go/go.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';

const CONDA_SUBDIRS: Record<string, string> = { 'linux/amd64': 'linux-64', 'linux/arm64': 'linux-aarch64' };

/** The newest toolchains and images that satisfy the plans on the session's platform. */
export async function resolveLock(lockedSession: ConnectedSession, plans: SuitePlan[]): Promise<PlatformLock> {
  const session = { ...lockedSession, lock: undefined };
  const services = plans.flatMap((plan) => Object.values(plan.services));
  const specs = [
    ...plans.flatMap(toolchainsOf).flatMap(({ condaSpecs }) => (condaSpecs ? [condaSpecs] : [])),
    ...services.flatMap((service) => ('postgres' in service ? [postgresSpecs(service)] : [])),
  ];
  const { origin } = await baseImage(session);
  const images = [
    ...(origin === 'bootstrap' || session.settings.base ? [] : [{ image: origin }]),
    ...plans.flatMap((plan) => plan.suite.images.map((image) => ({ image }))),
    ...services.flatMap((service) => ('image' in service ? [service] : [])),
  ];
  const goVersions = plans.flatMap((plan) => Object.values(plan.builds).map((build) => build.go));
  const [conda, go, digests] = await Promise.all([
    resolveEach(
      specs.map((list) => list.join(' ')),
      (request) => resolvePackages(session, request),
    ),
    resolveEach(goVersions, async (version) => (await goImage(session, version)).labels['go-digest'] as string),
    resolveEach(
      images.map(({ image }) => image),
      (name) => resolveImage(session, images.find(({ image }) => image === name) ?? { image: name }),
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

async function resolvePackages(session: ConnectedSession, request: string): Promise<Record<string, string>> {
  const spec = { title: `resolve ${request}`, from: await toolsImage(session), downloads: 'shared' } as const;
  const command = [
    SYSTEM_PYTHON,
    `${RECIPES}/conda.py`,
    'resolve',
    CONDA_SUBDIRS[session.platform] ?? '',
    ...request.split(' '),
  ];
  const packages = await session.phase(spec.title, (log) =>
    withBuilder(session, spec, log, (builder) => builder.capture(command)),
  );
  return Object.fromEntries(JSON.parse(packages));
}

async function resolveImage(
  session: ConnectedSession,
  { image, platform }: { image: string; platform?: string | undefined },
): Promise<string> {
  const { digest } = await pulledImage(session, { name: image, platform, refresh: true });
  if (digest) return digest;
  throw new EnvironmentError('pull', `the registry gave no digest for ${image}`);
}

import { EnvironmentError, hasCode } from '../errors.ts';
import { RECIPES } from '../host/container-paths.ts';
import { baseImage } from '../images/base.ts';
import { withBuilder } from '../images/builder.ts';
import { isUnresolvable, resolvePackages } from '../images/conda.ts';
import { pulledImage } from '../images/pulled.ts';
import { LOCK_FILE, type LockSection, type PlatformLock } from '../project/lock.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { ServiceConfig } from '../project/tables/services.ts';
import { serverOf } from '../services/servers/servers.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { goImage } from '../toolchains/go/go.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';

interface Lockable {
  section: LockSection;
  name: string;
  /** Set when the configuration chose a platform for this image alone. */
  platform?: string | undefined;
}

/** The ways to get one thing that a run needs. The first that resolves is locked. */
type Need = Lockable[];

function needsOf(plan: SuitePlan): Need[] {
  return [
    ...toolchainsOf(plan).map(({ condaSpecs }) => packages(condaSpecs)),
    ...Object.values(plan.services).map(serviceNeed),
    ...Object.values(plan.builds).map(({ go }): Need => [{ section: 'go', name: go }]),
    ...plan.suite.images.map((name) => image({ image: name })),
  ].filter((need) => need.length > 0);
}

function serviceNeed(service: ServiceConfig): Need {
  if ('image' in service) return image(service);
  const { build, condaSpecs, official } = serverOf(service);
  // Debian keeps only the newest revision of a package, so none can be locked.
  return build && !condaSpecs ? [] : [...packages(condaSpecs), ...image(official)];
}

const packages = (specs: string[] | undefined): Need => (specs ? [{ section: 'conda', name: specs.join(' ') }] : []);

const image = (named: { image: string; platform?: string | undefined } | undefined): Need =>
  named ? [{ section: 'images', name: named.image, platform: named.platform }] : [];

/** Says what a run takes afresh although its project has a lock. */
export function describeUnlocked({ project, lock, platform }: ConnectedSession, plan: SuitePlan): string | undefined {
  const unlocked = needsOf(plan)
    .filter((need) => !need.some(({ section, name }) => lock?.[section]?.[name]))
    .flatMap((need) => need.slice(0, 1).map(({ section, name }) => (section === 'go' ? `Go ${name}` : name)));
  if (!project.lock || unlocked.length === 0) return undefined;
  return `${LOCK_FILE} does not cover ${[...new Set(unlocked)].join(', ')} on ${platform}`;
}

/**
 * The newest toolchains and images that satisfy the plans on the session's platform. Every container that this starts
 * is of the engine's own platform. For another, what does not resolve is listed as unlocked.
 */
export async function resolveLock(target: ConnectedSession, plans: SuitePlan[]): Promise<PlatformLock> {
  const { platform } = target;
  const session = { ...target, lock: undefined, platform: target.engine.platform };
  const { origin } = await baseImage(session);
  const base = origin === 'bootstrap' || session.settings.base ? [] : [image({ image: origin })];
  const needs = new Map(
    [...base, ...plans.flatMap(needsOf)].map((need) => [need.map(({ name }) => name).join(), need]),
  );

  const resolveNeed = async (need: Need) => {
    for (const lockable of need) {
      try {
        return { ...lockable, value: await RESOLVERS[lockable.section](session, lockable, platform) };
      } catch (error) {
        const isMissing = isUnresolvable(error) || hasCode(error, 'pull', 'platform');
        if (!isMissing || (lockable === need.at(-1) && platform === session.platform)) throw error;
      }
    }
    return undefined;
  };
  const sorted = [...needs.keys()].sort().map((key) => needs.get(key) as Need);
  const resolved = await Promise.all(sorted.map(resolveNeed));
  const table = (section: LockSection) =>
    Object.fromEntries(resolved.flatMap((entry) => (entry?.section === section ? [[entry.name, entry.value]] : [])));
  const unlocked = new Set(sorted.flatMap((need, index) => (resolved[index] ? [] : need.map(({ name }) => name))));
  const sections = { conda: table('conda'), go: table('go'), images: table('images') } as PlatformLock;
  return unlocked.size > 0 ? { unlocked: [...unlocked], ...sections } : sections;
}

const RESOLVERS = {
  conda: (session: ConnectedSession, { name }: Lockable, platform: string) =>
    session.once(`resolve ${name}`, () => resolvePackages(session, name.split(' '), platform)),
  go: resolveGo,
  images: resolveImage,
};

async function resolveGo(session: ConnectedSession, { name: version }: Lockable, platform: string): Promise<string> {
  const from = await goImage(session, version);
  if (platform === session.platform) return from.labels['go-digest'] as string;
  const spec = { title: `resolve Go ${version}`, from, downloads: 'shared' } as const;
  return session.phase(spec.title, (log) =>
    withBuilder(session, spec, log, async (builder) => {
      await builder.run(['sh', `${RECIPES}/lock-go.sh`, version, platform.replace('/', '-')]);
      return builder.take('go-digest');
    }),
  );
}

/** One digest names an image on all its platforms, so the engine's own is pulled where there is one. */
async function resolveImage(session: ConnectedSession, { name, platform }: Lockable, target: string): Promise<string> {
  const pull = (wanted: string | undefined) => pulledImage(session, { name, platform: wanted, refresh: true });
  const { digest } = await pull(platform).catch((error) =>
    hasCode(error, 'platform') && !platform && target !== session.platform ? pull(target) : Promise.reject(error),
  );
  if (digest) return digest;
  throw new EnvironmentError('pull', `the registry gave no digest for ${name}`);
}

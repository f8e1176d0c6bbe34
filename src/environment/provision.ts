import type { Image } from '../engine/images.ts';
import { BUILDS, SOURCES, USER } from '../host/container-paths.ts';
import { type Base, baseImage } from '../images/base.ts';
import { copyFromImage } from '../images/copy.ts';
import { locked } from '../images/locked.ts';
import { pulledUnderOwnName } from '../images/pulled.ts';
import { makeImage } from '../images/recipe.ts';
import { toolsImage } from '../images/tools.ts';
import { type Packages, packagesOf } from '../images/traced/inventory.ts';
import { requireFolder } from '../images/traced/traced.ts';
import { repositoryPath } from '../project/paths.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { BuildConfig, SourceConfig } from '../project/schema.ts';
import { serviceImage } from '../services/image.ts';
import { type ConnectedSession, NotCached } from '../session/connect.ts';
import type { OpenSource } from '../sources/sources.ts';
import { buildImage, goImage } from '../toolchains/go/go.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';
import { workspaceImage } from './workspace.ts';

/** Everything that a suite needs before a container can start. */
export interface Provisioned {
  base: Base;
  toolchains: Toolchain[];
  /** Where the tests run. */
  image: Image;
  /** The installed versions, by toolchain and name. */
  packages: Packages;
  services: Record<string, Image>;
  builds: Record<string, Image>;
  sources: Record<string, OpenSource>;
  /** For tests that start containers. */
  pulled: Record<string, Image>;
}

/** Finds or makes a suite's images. Independent steps overlap. `imported` is for `workspaceImage`. */
export async function provision(
  session: ConnectedSession,
  plan: SuitePlan,
  toolchains = toolchainsOf(plan),
  imported?: string[],
): Promise<Provisioned> {
  const opening = mapValues({ ...plan.sources, ...plan.buildSources }, (source, name) =>
    sourceOf(session, name, source),
  );
  const [sources, base, workspace, services, builds, pulled] = await Promise.all([
    opening,
    baseImage(session),
    installedImage(session, toolchains).then((installed) => workspaceImage(session, installed, toolchains, imported)),
    mapValues(plan.services, (service) => serviceImage(session, service)),
    mapValues(plan.builds, (build, name) => buildOf(session, name, build, opening)),
    mapValues(Object.fromEntries(plan.suite.images.map((name) => [name, name])), (name) =>
      pulledUnderOwnName(session, { name, digest: locked(session.lock, 'images', name) }),
    ),
    requireDirectory(session, plan),
  ]);
  const visible = Object.entries(sources).filter(([name]) => Object.hasOwn(plan.sources, name));
  const image = await withInputs(session, workspace, builds, visible);
  return { base, toolchains, image, packages: packagesOf(image), services, builds, sources, pulled };
}

async function installedImage(session: ConnectedSession, toolchains: Toolchain[]): Promise<Image> {
  let image = await toolsImage(session);
  for (const toolchain of toolchains) image = await toolchain.add(session, image);
  for (const toolchain of toolchains) image = (await toolchain.install?.(session, image)) ?? image;
  return image;
}

async function requireDirectory(session: ConnectedSession, { name, suite }: SuitePlan): Promise<void> {
  const snapshot = await session.snapshot;
  await requireFolder(snapshot, repositoryPath(snapshot.subfolder, suite.directory), `suites.${name}.directory`);
}

async function sourceOf(session: ConnectedSession, name: string, source: SourceConfig): Promise<OpenSource> {
  const snapshot = await session.snapshot;
  return session.once(`source ${name} ${snapshot.id}`, async () => {
    const { openSource } = await import('../sources/sources.ts');
    const aroundDownload = (download: () => Promise<string>) =>
      session.lookOnly ? Promise.reject(new NotCached(name)) : session.phase(`fetch ${name}`, download);
    const opened = await openSource(name, source, snapshot, { ...session, aroundDownload });
    if (opened.kind === 'external') session.onClose(opened.snapshot.dispose);
    return opened;
  });
}

async function buildOf(
  session: ConnectedSession,
  name: string,
  build: BuildConfig,
  opening: Promise<Record<string, OpenSource>>,
) {
  const [sources, project] = await Promise.all([opening, session.snapshot, goImage(session, build.go)]);
  const source = build.source ? sources[build.source] : undefined;
  const origin =
    source?.kind === 'external'
      ? { snapshot: source.snapshot, folder: '', isPinned: true }
      : { snapshot: project, folder: source?.root ?? project.subfolder, isPinned: false };
  return buildImage(session, name, build, origin);
}

/** Adds the suite's programs and pinned sources, so that no run has to copy them. */
async function withInputs(
  session: ConnectedSession,
  from: Image,
  builds: Record<string, Image>,
  sources: [string, OpenSource][],
): Promise<Image> {
  const external = sources.flatMap(([name, source]) => (source.kind === 'external' ? [{ name, ...source }] : []));
  const programs = Object.entries(builds);
  if (external.length + programs.length === 0) return from;
  const inputs = [external.map(({ name, revision }) => [name, revision]), programs.map(([name, { id }]) => [name, id])];
  const recipe = { kind: 'suite', title: 'add sources and programs', from, scripts: [], inputs };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    for (const { name, snapshot } of external) await builder.checkOut(snapshot, `${SOURCES}/${name}`);
    for (const [name, image] of programs)
      await copyFromImage(session, { from: image, paths: [`${BUILDS}/${name}`], user: USER }, builder);
    return {};
  });
}

async function mapValues<Value, Result>(
  table: Record<string, Value>,
  map: (value: Value, name: string) => Promise<Result>,
): Promise<Record<string, Result>> {
  return Object.fromEntries(
    await Promise.all(Object.entries(table).map(async ([name, value]) => [name, await map(value, name)])),
  );
}

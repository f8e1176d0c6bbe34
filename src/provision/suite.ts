import type { Image } from '../engine/images.ts';
import type { OpenSource } from '../git/sources.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { BuildConfig, ImageService, PostgresService, SourceConfig } from '../project/schema.ts';
import { bake } from './bake.ts';
import { type Base, baseImage } from './base.ts';
import { copyFromImage } from './copy.ts';
import { buildImage, goImage } from './go.ts';
import { BUILDS, SOURCES, USER } from './layout.ts';
import { locked } from './locked.ts';
import { postgresImage } from './postgres.ts';
import { pulledImage, pulledUnderOwnName } from './pulled.ts';
import { installedImage } from './python.ts';
import { Cold, type Workshop } from './workshop.ts';
import { workspaceImage } from './workspace.ts';

/** Everything that a suite needs before a container can start. */
export interface Provisioned {
  base: Base;
  /** Where the tests run. */
  image: Image;
  services: Record<string, Image>;
  builds: Record<string, Image>;
  sources: Record<string, OpenSource>;
  /** For tests that start containers. */
  pulled: Record<string, Image>;
}

/** Independent steps overlap. */
export async function provisionSuite(workshop: Workshop, plan: SuitePlan): Promise<Provisioned> {
  const opening = mapValues({ ...plan.sources, ...plan.buildSources }, (source, name) =>
    sourceOf(workshop, name, source),
  );
  const [sources, base, workspace, services, builds, pulled] = await Promise.all([
    opening,
    baseImage(workshop),
    installedImage(workshop, plan.python).then((installed) => workspaceImage(workshop, installed)),
    mapValues(plan.services, (service) => serviceImage(workshop, service)),
    mapValues(plan.builds, (build, name) => buildOf(workshop, name, build, opening)),
    mapValues(Object.fromEntries(plan.suite.images.map((name) => [name, name])), (name) =>
      pulledUnderOwnName(workshop, { name, digest: locked(workshop.lock, 'images', name) }),
    ),
  ]);
  const visible = Object.entries(sources).filter(([name]) => Object.hasOwn(plan.sources, name));
  const image = await withInputs(workshop, workspace, builds, visible);
  return { base, image, services, builds, sources, pulled };
}

function sourceOf(workshop: Workshop, name: string, source: SourceConfig): Promise<OpenSource> {
  return workshop.once(`source ${name}`, async () => {
    const { openSource } = await import('../git/sources.ts');
    const aroundDownload = (download: () => Promise<string>) =>
      workshop.lookOnly ? Promise.reject(new Cold(name)) : workshop.phase(`fetch ${name}`, download);
    const opened = await openSource(name, source, await workshop.snapshot, { ...workshop, aroundDownload });
    if (opened.kind === 'external') workshop.onClose(opened.snapshot.dispose);
    return opened;
  });
}

export function serviceImage(workshop: Workshop, service: PostgresService | ImageService): Promise<Image> {
  if ('postgres' in service) return postgresImage(workshop, service);
  const digest = locked(workshop.lock, 'images', service.image);
  return pulledImage(workshop, { name: service.image, digest, platform: service.platform });
}

async function buildOf(
  workshop: Workshop,
  name: string,
  build: BuildConfig,
  opening: Promise<Record<string, OpenSource>>,
) {
  const [sources, project] = await Promise.all([opening, workshop.snapshot, goImage(workshop, build.go)]);
  const source = build.source ? sources[build.source] : undefined;
  const origin =
    source?.kind === 'external'
      ? { snapshot: source.snapshot, folder: '', isPinned: true }
      : { snapshot: project, folder: source?.root ?? project.subfolder, isPinned: false };
  return buildImage(workshop, name, build, origin);
}

/** Adds the suite's programs and pinned sources, so that no run has to copy them. */
async function withInputs(
  workshop: Workshop,
  from: Image,
  builds: Record<string, Image>,
  sources: [string, OpenSource][],
): Promise<Image> {
  const external = sources.flatMap(([name, source]) => (source.kind === 'external' ? [{ name, ...source }] : []));
  const programs = Object.entries(builds);
  if (external.length + programs.length === 0) return from;
  const inputs = [external.map(({ name, revision }) => [name, revision]), programs.map(([name, { id }]) => [name, id])];
  const recipe = { kind: 'suite', title: 'add sources and programs', from, scripts: [], inputs };
  return bake(workshop, { ...recipe, downloads: 'none' }, async (bench) => {
    for (const { name, snapshot } of external) await bench.checkOut(snapshot, `${SOURCES}/${name}`);
    for (const [name, image] of programs)
      await copyFromImage(workshop, { from: image, paths: [`${BUILDS}/${name}`], user: USER }, bench);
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

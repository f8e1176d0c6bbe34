import path from 'node:path';
import type { Image } from '../../engine/images.ts';
import { toolsImage } from '../../images/tools.ts';
import { planSuites, type SuitePlan } from '../../project/plan.ts';
import { type NodePlan, planNode } from '../../project/tables/node.ts';
import type { Session } from '../../session/session.ts';
import { buildImage, goImage } from '../../toolchains/go/go.ts';
import { nodeImage, nodeToolchain } from '../../toolchains/node/node.ts';
import { withPythons } from './pythons.ts';
import { createRecorder, type RecordedRecipe } from './recorder.ts';
import { type DevService, servicesOf } from './services.ts';
import { type DevSource, sourcesOf } from './sources.ts';

const DEFAULT_NODE: NodePlan = { version: '24', directory: '.', install: false };

export interface DevRequest {
  /** Empty for every suite. */
  suites: string[];
  python?: string | undefined;
  /** Whether suites with `docker = true` get the engine. */
  docker: boolean;
}

/** Everything that the suites need, in one container. */
export interface Contents {
  plans: SuitePlan[];
  /** The project's folder in the repository. */
  subfolder: string;
  docker: boolean;
  /** The recipes below every other. */
  tools: RecordedRecipe[];
  toolchains: RecordedRecipe[];
  go: RecordedRecipe[];
  services: DevService[];
  sources: DevSource[];
  nodeInstalls: RecordedRecipe[];
  /** From the repository's root. */
  nodeFolders: string[];
  builds: { name: string; isExternal: boolean; recipes: RecordedRecipe[] }[];
  /** Where one container cannot be what each suite asks for. */
  notices: string[];
}

export async function contentsOf(session: Session, request: DevRequest): Promise<Contents> {
  const { config } = session.project;
  const hasSuites = request.suites.length > 0 || Object.keys(config.suites).length > 0;
  const plans = hasSuites
    ? planSuites(config, request.suites.length > 0 ? request.suites : ['all'], request.python)
    : [];
  const snapshot = await session.snapshot;
  const recorder = createRecorder(session);
  const notices: string[] = [];
  const tools = await toolsImage(recorder.session);
  const above = (image: Image) => recorder.recipesOf(image).slice(recorder.recipesOf(tools).length);
  const chooseOne = (what: string, versions: string[]) => {
    if (new Set(versions).size > 1)
      notices.push(`The suites name several versions of ${what}. The container has ${versions[0]}.`);
    return versions[0];
  };

  const nodes = [
    planNode(config, { node: config.devcontainer.node, directory: '.' }),
    ...plans.map(({ node }) => node),
  ].filter((node) => node !== undefined);
  const nodeVersion =
    chooseOne(
      'Node',
      nodes.map(({ version }) => version),
    ) ?? DEFAULT_NODE.version;
  const image = await nodeImage(recorder.session, await withPythons(recorder.session, tools, plans), nodeVersion);
  const nodeFolders = [];
  const nodeInstalls = [];
  for (const plan of new Map(nodes.map((node) => [node.directory, node])).values()) {
    await nodeToolchain(plan).install?.(recorder.session, image);
    const recipes = recorder.takeInstalls();
    nodeInstalls.push(...recipes);
    if (recipes.length > 0) nodeFolders.push(path.posix.join(snapshot.subfolder, plan.directory));
  }

  const sources = await sourcesOf(snapshot, plans, notices);
  const configs = Object.entries(Object.assign({}, ...plans.map((plan) => plan.builds)) as SuitePlan['builds']);
  const goVersion = chooseOne(
    'Go',
    configs.map(([, { go }]) => go),
  );
  const builds = [];
  for (const [name, build] of configs) {
    const source = sources.find((candidate) => candidate.name === build.source);
    if (build.source && !source) continue;
    await buildImage(recorder.session, name, build, {
      snapshot,
      folder: source ? '' : snapshot.subfolder,
      isPinned: false,
    });
    const inSource = ({ commands, ...recipe }: RecordedRecipe) => ({
      ...recipe,
      commands: commands.map((command) => ({
        ...command,
        cwd: source ? path.posix.join(source.folder, build.path ?? '.') : command.cwd,
      })),
    });
    builds.push({ name, isExternal: Boolean(source?.pin), recipes: recorder.takeInstalls().map(inSource) });
  }

  return {
    plans,
    subfolder: snapshot.subfolder,
    docker: request.docker,
    tools: recorder.recipesOf(tools),
    toolchains: above(image),
    go: goVersion ? above(await goImage(recorder.session, goVersion)) : [],
    services: await servicesOf(recorder, plans, above),
    sources,
    nodeInstalls,
    nodeFolders,
    builds,
    notices,
  };
}

import type { Image } from '../../engine/images.ts';
import { USER } from '../../host/container-paths.ts';
import { isUnresolvable } from '../../images/conda.ts';
import { makeImage } from '../../images/recipe.ts';
import { scriptsIn } from '../../images/scripts.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { goToolchain } from '../../toolchains/go/go.ts';
import { nodeImage, packageManagerImage } from '../../toolchains/node/node.ts';
import { pathWith } from '../../toolchains/toolchain.ts';
import { runnerContext } from '../../workflows/select/github.ts';
import type { JobPlan } from '../plan/plan.ts';
import { EMPTY_WORKSPACE, HOME, JOB_SCRIPTS, pythonPrefix, STEP_FILES, UV_DOWNLOADS } from './paths.ts';
import { cannotSupply, DEFAULT_NODE, DEFAULT_PYTHON, type Tool } from './versions.ts';

/** Our stand-in for GitHub's runner, with the job's tools. What most jobs share comes first. */
export async function machineImage(session: ConnectedSession, tools: Image, plan: JobPlan): Promise<Image> {
  const named = (kind: Tool['kind']) => plan.tools.filter((tool) => tool.kind === kind).map(({ version }) => version);
  const sorted = (versions: string[], present: string[] = []) =>
    [...new Set(versions)].filter((version) => !present.includes(version)).sort();

  let image = await packagesImage(session, tools);
  image = await nodeImage(session, await pythonImage(session, image, DEFAULT_PYTHON), DEFAULT_NODE);
  const pythons = [DEFAULT_PYTHON];
  const required = [plan.python, ...named('python')];
  for (const version of sorted([...required, ...plan.likelyPythons], pythons)) {
    try {
      image = await pythonImage(session, image, version);
      pythons.push(version);
    } catch (error) {
      if (required.includes(version) || !isUnresolvable(error)) throw unavailable(error, 'Python', version);
    }
  }
  for (const version of sorted(named('node'), [DEFAULT_NODE])) {
    image = await nodeImage(session, image, version).catch((error) =>
      Promise.reject(unavailable(error, 'Node', version)),
    );
  }
  for (const manager of sorted(named('manager'))) image = await packageManagerImage(session, image, manager);
  for (const version of sorted(named('go'))) image = await goToolchain(version).add(session, image);
  return runnerImage(session, image, [plan.python, ...sorted(pythons, [plan.python])]);
}

/** The Python that the job is about: the one that it sets up last. */
export function mainPython({ tools, likelyPythons, python }: JobPlan): string {
  return tools.findLast(({ kind }) => kind === 'python')?.version ?? likelyPythons[0] ?? python;
}

function unavailable(error: unknown, name: string, version: string): unknown {
  return isUnresolvable(error) ? cannotSupply(name, version) : error;
}

function packagesImage(session: ConnectedSession, from: Image): Promise<Image> {
  const scripts = ['jobs/machine.sh', 'recipes/apt.sh'];
  const recipe = { kind: 'machine', title: 'compilers and tools for jobs', from, scripts, inputs: [] };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${JOB_SCRIPTS}/machine.sh`]);
    return { compiler: 'gcc' };
  });
}

function pythonImage(session: ConnectedSession, from: Image, version: string): Promise<Image> {
  const scripts = ['jobs/python.sh', 'recipes/python.sh', 'recipes/conda.py', 'recipes/pip-requirements.txt'];
  const recipe = { kind: 'job-python', title: `Python ${version} for jobs`, from, scripts, inputs: version };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${JOB_SCRIPTS}/python.sh`, version], { user: USER });
    return { [`python-${version}`]: await builder.take('python') };
  });
}

/** The first of `pythons` answers to `python`. */
function runnerImage(session: ConnectedSession, from: Image, pythons: string[]): Promise<Image> {
  const { temp, tool_cache } = runnerContext(session.platform);
  const folders = [temp, tool_cache, STEP_FILES, EMPTY_WORKSPACE, `${HOME}/.local/bin`];
  const programs = pythons.map((version) => `${pythonPrefix(version)}/bin`);
  const env = {
    PATH: pathWith(from, `${HOME}/.local/bin`, ...programs),
    USER,
    DEBIAN_FRONTEND: 'noninteractive',
    PIPX_DEFAULT_PYTHON: `${programs[0]}/python`,
    PRE_COMMIT_HOME: '/cache/pre-commit',
    UV_LINK_MODE: 'copy',
    UV_PYTHON_DOWNLOADS_JSON_URL: UV_DOWNLOADS,
  };
  const scripts = [...scriptsIn('jobs'), 'python/downloads.py', 'python/locked.py'];
  const recipe = { kind: 'runner', title: 'runner for jobs', from, scripts, inputs: folders, env };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    await builder.run(['sh', `${JOB_SCRIPTS}/runner.sh`, ...folders]);
    return {};
  });
}

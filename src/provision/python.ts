import path from 'node:path';
import { findImage, type Image } from '../engine/images.ts';
import { UsageError } from '../errors.ts';
import type { ProjectSnapshot } from '../git/types.ts';
import { digestOf } from '../host/digest.ts';
import { repositoryPath } from '../project/paths.ts';
import type { PythonPlan } from '../project/plan.ts';
import type { Bench } from './bench.ts';
import { RECIPES, SYSTEM_PYTHON, USER } from './layout.ts';
import { pythonImage } from './toolchains.ts';
import { bakeTraced, familyOf, findTraced, type TracedRecipe } from './traced.ts';
import { markUsed } from './usage.ts';
import { variantsOf } from './variants.ts';
import type { Workshop } from './workshop.ts';

const MAX_LOCK_BYTES = 64 * 2 ** 20;
const MAX_REQUIREMENTS_BYTES = 8 * 2 ** 20;
/** Up to this share of changed packages, a lock is installed on top of an earlier one. */
const SMALL_CHANGE = 0.25;

/** Python with the project's dependencies, and the project itself if its installer installs it. */
export async function installedImage(workshop: Workshop, plan: PythonPlan): Promise<Image> {
  const [python, snapshot] = await Promise.all([pythonImage(workshop, plan.version, plan.apt), workshop.snapshot]);
  const folder = repositoryPath(snapshot.subfolder, plan.directory);
  const stage = (name: 'dependencies' | 'project', from: Image): TracedRecipe => ({
    kind: name,
    title: titleOf(name, plan),
    from,
    scripts: ['recipes/install.py', 'recipes/bytecode.py'],
    inputs: [],
    snapshot,
    folder,
    command: installCommand(plan, name),
    alsoReads: { files: namedFiles(plan, folder), patterns: plan.inputs.flatMap((input) => patternsOf(folder, input)) },
    keepsCheckout: name === 'project',
    check: () => requireFiles(snapshot, plan.installer.kind === 'requirements' ? namedFiles(plan, folder) : []),
    finish: (bench) => compileBytecode(bench, '/opt/venv').then(() => ({})),
  });
  const from =
    plan.installer.kind === 'uv' ? await lockedDependencies(workshop, stage('dependencies', python)) : python;
  return bakeTraced(workshop, stage('project', from));
}

function installCommand({ installer }: PythonPlan, stage: 'dependencies' | 'project'): string[] {
  return [SYSTEM_PYTHON, '-I', `${RECIPES}/install.py`, JSON.stringify(installer), stage];
}

export function compileBytecode(bench: Bench, folder: string): Promise<void> {
  return bench.run(['/opt/venv/bin/python', '-I', `${RECIPES}/bytecode.py`, folder], { user: USER });
}

/** A lock that differs a little from the last one installed whole is synced on top of it, which uv does exactly. */
async function lockedDependencies(workshop: Workshop, whole: TracedRecipe): Promise<Image> {
  const found = await findTraced(workshop, whole);
  if (found) return found;
  const [last] = variantsOf(workshop, familyOf(workshop, whole));
  const earlier = last && (await findImage(workshop.engine, last.name));
  const onTop = earlier && { ...whole, from: earlier };
  const synced = onTop && (await findTraced(workshop, onTop));
  if (earlier && !workshop.lookOnly) markUsed(workshop.cacheFolder, earlier.name);
  if (synced) return synced;

  const pins = await pinsOf(whole);
  const earlierPins = new Set(earlier?.facts.pins?.split(' '));
  const changes = pins.filter((pin) => !earlierPins.has(pin)).length + Math.abs(pins.length - earlierPins.size);
  if (onTop && changes <= pins.length * SMALL_CHANGE) return bakeTraced(workshop, onTop);
  return bakeTraced(workshop, {
    ...whole,
    finish: async (bench) => ({ ...(await whole.finish(bench)), pins: pins.join(' ') }),
  });
}

/** A short digest of each package in the uv.lock that applies, which may be a workspace's further up. */
async function pinsOf({ snapshot, folder }: TracedRecipe): Promise<string[]> {
  for (let parent = folder || '.'; ; parent = path.posix.dirname(parent)) {
    const lock = await snapshot.read(path.posix.join(parent, 'uv.lock'), MAX_LOCK_BYTES);
    if (lock)
      return lock
        .toString()
        .split('[[package]]')
        .slice(1)
        .map((entry) => digestOf(entry).slice(0, 6));
    if (parent === '.') break;
  }
  throw new UsageError('config', `there is no uv.lock in "${folder || '.'}" among the files that Git would commit`, {
    fix: 'Commit one, or name "requirements" or "install" under [python] in contracts.toml.',
  });
}

/** Any word of a command may be a file that it tests for, as in `[ -f requirements.txt ]`. */
function namedFiles({ installer }: PythonPlan, folder: string): string[] {
  if (installer.kind === 'requirements') return installer.files.map((file) => repositoryPath(folder, file));
  const words =
    installer.kind === 'commands' ? installer.commands.flatMap((command) => command.match(/[\w./-]+/g) ?? []) : [];
  return words.map((word) => path.posix.join(folder, word).replace(/\/$/, ''));
}

function patternsOf(folder: string, input: string): string[] {
  const escaped = folder.replace(/[^\w/. -]/g, '\\$&');
  return [repositoryPath(escaped, input), `${repositoryPath(escaped, input) || '.'}/**`];
}

async function requireFiles(snapshot: ProjectSnapshot, files: string[]): Promise<void> {
  for (const file of files) {
    // Reading refuses a link that leaves the repository, and a file past the limit.
    if (await snapshot.read(file, MAX_REQUIREMENTS_BYTES)) continue;
    throw new UsageError('config', `there is no requirements file "${file}" among the files that Git would commit`);
  }
}

function titleOf(stage: string, { installer, version }: PythonPlan): string {
  if (installer.kind === 'requirements') return `install ${installer.files.join(', ')} (Python ${version})`;
  const extras = installer.kind === 'uv' && installer.extras.length > 0 ? ` with ${installer.extras.join(', ')}` : '';
  return `install ${stage === 'project' ? 'the project' : 'uv.lock'}${extras} (Python ${version})`;
}

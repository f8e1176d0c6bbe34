import path from 'node:path';
import { recentImages } from '../../cache/recent-images.ts';
import { markUsed } from '../../cache/usage.ts';
import { findImage, type Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import { RECIPES, SYSTEM_PYTHON, USER } from '../../host/container-paths.ts';
import { digestOf } from '../../host/digest.ts';
import type { Builder } from '../../images/builder.ts';
import { familyOf, findTraced, makeTracedImage, runningIn, type TracedRecipe } from '../../images/traced/traced.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { PythonPlan } from '../../project/tables/python.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';

const MAX_LOCK_BYTES = 64 * 2 ** 20;
const MAX_REQUIREMENTS_BYTES = 8 * 2 ** 20;
/** Up to this share of changed packages, a lock is installed on top of an earlier one. */
const SMALL_CHANGE = 0.25;

/** Python with the project's dependencies, and the project itself if its installer installs it. */
export async function installedImage(session: ConnectedSession, python: Image, plan: PythonPlan): Promise<Image> {
  const snapshot = await session.snapshot;
  const folder = repositoryPath(snapshot.subfolder, plan.directory);
  const stage = (name: 'dependencies' | 'project', from: Image): TracedRecipe => ({
    kind: name,
    title: titleOf(name, plan),
    from,
    scripts: ['recipes/install.py', 'recipes/bytecode.py'],
    snapshot,
    ...runningIn(folder, installCommand(plan, name)),
    alsoReads: { files: namedFiles(plan, folder), patterns: plan.inputs.flatMap((input) => patternsOf(folder, input)) },
    keepsCheckout: name === 'project',
    check: () => requireFiles(snapshot, plan.installer.kind === 'requirements' ? namedFiles(plan, folder) : []),
    finish: (builder) => compileBytecode(builder, '/opt/venv').then(() => ({})),
  });
  const from = plan.installer.kind === 'uv' ? await lockedDependencies(session, stage('dependencies', python)) : python;
  return makeTracedImage(session, stage('project', from));
}

function installCommand({ installer }: PythonPlan, stage: 'dependencies' | 'project'): string[] {
  return [SYSTEM_PYTHON, '-I', `${RECIPES}/install.py`, JSON.stringify(installer), stage];
}

export function compileBytecode(builder: Builder, folder: string): Promise<void> {
  return builder.run(['/opt/venv/bin/python', '-I', `${RECIPES}/bytecode.py`, folder], { user: USER });
}

/** A lock that differs a little from the last one installed whole is synced on top of it, which uv does exactly. */
async function lockedDependencies(session: ConnectedSession, whole: TracedRecipe): Promise<Image> {
  const found = await findTraced(session, whole);
  if (found) return found;
  const [last] = recentImages(session, familyOf(session, whole));
  const earlier = last && (await findImage(session.engine, last.name));
  const onTop = earlier && { ...whole, from: earlier };
  const synced = onTop && (await findTraced(session, onTop));
  if (earlier && !session.lookOnly) markUsed(session.cacheFolder, earlier.name);
  if (synced) return synced;

  const pins = await pinsOf(whole);
  const earlierPins = new Set(earlier?.labels.pins?.split(' '));
  const changes = pins.filter((pin) => !earlierPins.has(pin)).length + Math.abs(pins.length - earlierPins.size);
  if (onTop && changes <= pins.length * SMALL_CHANGE) return makeTracedImage(session, onTop);
  return makeTracedImage(session, {
    ...whole,
    finish: async (builder) => ({ ...(await whole.finish(builder)), pins: pins.join(' ') }),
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

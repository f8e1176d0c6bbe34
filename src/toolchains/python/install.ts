import type { Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import { SCRIPTS, USER } from '../../host/container-paths.ts';
import { makeImage } from '../../images/recipe.ts';
import { scriptsIn } from '../../images/scripts.ts';
import { ownScript } from '../../images/traced/attempt.ts';
import { inventorySchema } from '../../images/traced/inventory.ts';
import { makeTracedImage, runningIn, type TracedRecipe } from '../../images/traced/traced.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { Installer, PythonPlan } from '../../project/tables/python.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { ProjectSnapshot, Snapshot } from '../../snapshots/types.ts';
import { precompiledImage } from '../precompiled.ts';
import { compileAll, VENV_PRECOMPILER } from './bytecode.ts';
import { pythonInventory } from './inventory.ts';
import { MAX_LOCK_BYTES, nearestLock } from './lock.ts';
import { withQuickStart } from './quick-start.ts';

const MAX_REQUIREMENTS_BYTES = 8 * 2 ** 20;

/** Python with the project's dependencies, and the project itself if its installer installs it. */
export async function installedImage(session: ConnectedSession, python: Image, plan: PythonPlan): Promise<Image> {
  const { installer } = plan;
  const snapshot = await session.snapshot;
  const folder = repositoryPath(snapshot.subfolder, plan.directory);
  if (!(await installsAnything(plan, snapshot))) return emptyVenv(session, python);

  const stage = (name: 'dependencies' | 'project', from: Image): TracedRecipe => ({
    kind: name,
    title: titleOf(name, plan),
    from,
    scripts: scriptsIn('python'),
    snapshot,
    ...runningIn(folder, installCommand(installer, name), { choosesCalls: true }),
    alsoReads: { files: [], patterns: plan.inputs.flatMap((input) => patternsOf(folder, input)) },
    keepsCheckout: name === 'project',
    check: () => requireFiles(installer, snapshot, folder),
    inventory: async (builder) =>
      installer.kind === 'commands'
        ? pythonInventory(builder, ['/opt/python', '/opt/venv'], false)
        : inventorySchema.parse(JSON.parse(await builder.take('inventory'))),
    ...(installer.kind === 'requirements' && { finish: (builder) => compileAll(builder).then(() => ({})) }),
  });
  if (installer.kind !== 'uv') return makeTracedImage(session, stage('project', python));
  const dependencies = await makeTracedImage(
    session,
    withQuickStart(session, stage('dependencies', python), installer),
  );
  const chooseStart = () => precompiledImage(session, dependencies, VENV_PRECOMPILER);
  return makeTracedImage(session, { ...stage('project', dependencies), chooseStart });
}

function installCommand(installer: Installer, stage: string): string[] {
  const json = JSON.stringify({ ...installer, isStaleLockChosen: undefined });
  return ownScript(`${SCRIPTS}/python/install.py`, json, stage);
}

function emptyVenv(session: ConnectedSession, from: Image): Promise<Image> {
  const recipe = { kind: 'venv', title: 'an empty venv', from, scripts: scriptsIn('python'), inputs: [] };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    await builder.run(ownScript(`${SCRIPTS}/python/commands.py`), { user: USER });
    return {};
  });
}

export async function installsAnything(plan: PythonPlan, snapshot: ProjectSnapshot): Promise<boolean> {
  const { installer } = plan;
  if (!plan.isInstallOptional || installer.kind === 'commands') return true;
  const folder = repositoryPath(snapshot.subfolder, plan.directory);
  const entries = await snapshot.entries();
  // Only reading follows a link to a folder.
  const has = async (name: string) => {
    const file = repositoryPath(folder, name);
    return entries.has(file) || Boolean(await snapshot.read(file, MAX_LOCK_BYTES));
  };
  if (installer.kind === 'requirements') return (await Promise.all(installer.files.map(has))).includes(true);
  return (await has('pyproject.toml')) && ((await has('uv.lock')) || Boolean(await nearestLock(snapshot, folder)));
}

async function requireFiles(installer: Installer, snapshot: Snapshot, folder: string): Promise<void> {
  const among = 'among the files that Git would commit';
  if (installer.kind === 'uv' && installer.staleLock !== 'update' && !(await nearestLock(snapshot, folder))) {
    throw new UsageError('config', `there is no uv.lock in "${folder || '.'}" ${among}`, {
      fix: 'Commit one, or name "requirements" or "install" under [python] in contracts.toml.',
    });
  }
  for (const name of installer.kind === 'requirements' ? installer.files : []) {
    const file = repositoryPath(folder, name);
    // Reading refuses a link that leaves the repository, and a file past the limit.
    if (await snapshot.read(file, MAX_REQUIREMENTS_BYTES)) continue;
    throw new UsageError('config', `there is no requirements file "${file}" ${among}`);
  }
}

function patternsOf(folder: string, input: string): string[] {
  const escaped = folder.replace(/[^\w/. -]/g, '\\$&');
  return [repositoryPath(escaped, input), `${repositoryPath(escaped, input) || '.'}/**`];
}

function titleOf(stage: string, { installer, version }: PythonPlan): string {
  if (installer.kind === 'requirements') return `install ${installer.files.join(', ')} (Python ${version})`;
  const extras = installer.kind === 'uv' && installer.extras.length > 0 ? ` with ${installer.extras.join(', ')}` : '';
  return `install ${stage === 'project' ? 'the project' : 'uv.lock'}${extras} (Python ${version})`;
}

import path from 'node:path';
import type { Image } from '../../engine/images.ts';
import { RECIPES, SYSTEM_PYTHON, USER, WORKSPACE } from '../../host/container-paths.ts';
import type { Builder } from '../../images/builder.ts';
import { makeTracedImage, requireFolder } from '../../images/traced/traced.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { NodePlan } from '../../project/tables/node.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { chooseManager, isBerry, LOCK_FILES, type Manager } from './managers.ts';

export const NODE_SCRIPTS = ['recipes/node-packages.py'];

const SCRIPT = [SYSTEM_PYTHON, '-I', `${RECIPES}/node-packages.py`];

/** Adds the packages that the lock file beside package.json names. Without a package.json, it adds nothing. */
export async function installedImage(session: ConnectedSession, from: Image, plan: NodePlan): Promise<Image> {
  const snapshot = await session.snapshot;
  const folder = repositoryPath(snapshot.subfolder, plan.directory);
  const manifest = path.posix.join(folder, 'package.json');
  await requireFolder(snapshot, folder, 'node.directory');
  if (!(await snapshot.entries()).has(manifest) && !(await snapshot.read(manifest))) return from;
  const inFolder = { user: USER, cwd: path.posix.join(WORKSPACE, folder) };
  // The manager follows from these files, so it is chosen only when there is something to install.
  const files = [manifest, ...[...LOCK_FILES.keys()].map((lock) => path.posix.join(folder, lock))];
  return makeTracedImage(session, {
    kind: 'node-packages',
    title: `install ${manifest} (Node ${plan.version})`,
    from,
    scripts: [...NODE_SCRIPTS, 'recipes/node-inventory.py'],
    snapshot,
    folder,
    inputs: [],
    alsoReads: { files, patterns: [] },
    keepsCheckout: true,
    async run(builder, traced) {
      const { manager, hasLock } = await chooseManager(snapshot, folder);
      await addManager(builder, manager);
      const command = hasLock ? [...SCRIPT, 'install', manager.name] : ['true'];
      await builder.run(traced(command), inFolder);
    },
    async inventory(builder) {
      const node = await builder.capture([SYSTEM_PYTHON, '-I', `${RECIPES}/node-inventory.py`], inFolder);
      return { packages: { node: JSON.parse(node) }, isPinned: true };
    },
    finish: async () => ({}),
  });
}

export async function addManager(builder: Builder, manager: Manager): Promise<void> {
  if (!manager.version) return;
  const npmPackage = `${isBerry(manager) ? '@yarnpkg/cli-dist' : manager.name}@${manager.version}`;
  await builder.run([...SCRIPT, 'add', npmPackage], { user: USER, cwd: '/' });
}

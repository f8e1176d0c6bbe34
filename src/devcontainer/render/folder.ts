import path from 'node:path';
import { realPath, toolkitRoot } from '../../host/folders.ts';
import { readScript, scriptsIn } from '../../images/scripts.ts';
import type { Session } from '../../session/session.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';
import { type Contents, contentsOf, type DevRequest } from '../contents/contents.ts';
import { FOLDER } from '../files.ts';
import { renderCompose } from './compose.ts';
import { renderDockerfile } from './dockerfile.ts';
import { renderEditorConfig } from './editor.ts';
import { renderSetup } from './setup-script.ts';

const HEADER = '# Written by `contract devcontainer` from contracts.toml.\n';

/** The files of .devcontainer that are committed, by their path in it. They hold nothing of this machine. */
export async function renderFolder(
  session: Session,
  request: DevRequest,
): Promise<{ files: Record<string, string>; notices: string[] }> {
  const { project } = session;
  const [contents, snapshot] = await Promise.all([contentsOf(session, request), session.snapshot]);
  const folder =
    path.posix.basename(snapshot.subfolder) === FOLDER
      ? snapshot.subfolder
      : path.posix.join(snapshot.subfolder, FOLDER);
  const root = folder.replace(/[^/]+/g, '..');
  // Our own repository has the scripts already.
  const isOurs = folder === FOLDER && realPath(snapshot.root) === realPath(toolkitRoot);
  const [context, scripts, own] = isOurs ? [root, 'docker', `${FOLDER}/`] : ['.', 'scripts', ''];
  const layout = { root, context, dockerfile: `${own}Dockerfile`, covered: await modulesFolders(contents, snapshot) };
  const locks = Object.entries(project.lock?.platforms ?? {}).map(([platform, { conda, go }]) => [
    platform,
    { conda, go },
  ]);
  const files = {
    'devcontainer.json': await renderEditorConfig(contents, project, snapshot, folder),
    'compose.yaml': HEADER + renderCompose(contents, project, layout),
    Dockerfile: HEADER + renderDockerfile(contents, scripts, own),
    'setup.sh': `#!/bin/bash\n${HEADER}${await renderSetup(contents, snapshot)}`,
    'locks.json': `${JSON.stringify(Object.fromEntries(locks), null, 2)}\n`,
    '.gitignore': '# Your base image and mirrors.\n.env\n',
    '.gitattributes': '* text=auto eol=lf\n',
    'certificates/.gitignore': '# Put PEM files here if your network inspects TLS.\n*\n!.gitignore\n',
    ...(!isOurs && scriptFiles(contents)),
  };
  return { files, notices: contents.notices };
}

function scriptFiles({ tools, toolchains, go, services, nodeInstalls, builds }: Contents): Record<string, string> {
  const others = [...services, ...builds].flatMap((part) => ('recipes' in part ? part.recipes : []));
  const used = [...tools, ...toolchains, ...go, ...nodeInstalls, ...others].flatMap(({ scripts }) => scripts);
  return {
    ...Object.fromEntries(
      [...used, ...scriptsIn('devcontainer')].sort().map((name) => [`scripts/${name}`, readScript(name)]),
    ),
    'scripts/ruff.toml': '# These are not written in the style of this project.\nexclude = ["*.py"]\n',
  };
}

/** Each node_modules that an install may write: beside its package.json, and in a workspace beside every other. */
async function modulesFolders({ nodeFolders }: Contents, snapshot: ProjectSnapshot): Promise<string[]> {
  const entries = await snapshot.entries();
  const folders = [];
  for (const folder of nodeFolders) {
    const manifest = path.posix.join(folder, 'package.json');
    const isWorkspace =
      entries.has(path.posix.join(folder, 'pnpm-workspace.yaml')) ||
      /"workspaces"\s*:/.test(`${await snapshot.read(manifest)}`);
    const members = [...entries.keys()].filter(
      (file) => file.endsWith('/package.json') && (folder === '.' || file.startsWith(`${folder}/`)),
    );
    folders.push(
      ...[manifest, ...(isWorkspace ? members : [])].map((file) => path.posix.join(file, '..', 'node_modules')),
    );
  }
  return [...new Set(folders)];
}

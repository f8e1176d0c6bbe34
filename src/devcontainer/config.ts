import path from 'node:path';
import { UsageError } from '../errors.ts';
import { SCRATCH, USER, WORKSPACE } from '../host/container-paths.ts';
import { repositoryPath } from '../project/paths.ts';
import { fillPlaceholders } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { COMPOSE_NAME, DEV_SERVICE, renderCompose } from './compose.ts';
import { DEV_SCRIPTS, engineMounts, imageAlias } from './names.ts';
import { splitServices } from './services.ts';

export const CONFIG_NAME = 'devcontainer.json';

export interface Blueprint {
  plan: SuitePlan;
  id: string;
  /** What makes the images on the host. */
  command: string;
  /** The project's folder in the repository. */
  subfolder: string;
}

/** The files of .devcontainer, by name. They hold nothing of this machine: that is all in the images. */
export function renderFiles({ plan, id, command, subfolder }: Blueprint): Record<string, string> {
  const image = imageAlias(plan.name, id);
  const toRoot = subfolder.replace(/[^/]+/g, '..');
  const hasCompose = Object.keys(splitServices(plan).beside).length > 0;
  const container = hasCompose
    ? { dockerComposeFile: COMPOSE_NAME, service: DEV_SERVICE, overrideCommand: true }
    : {
        image,
        workspaceMount: `type=bind,source=\${localWorkspaceFolder}${toRoot && `/${toRoot}`},target=${WORKSPACE}`,
        ...(plan.suite.docker && { mounts: engineMounts(id) }),
        runArgs: ['--shm-size=2g'],
      };
  const config = {
    name: plan.name,
    initializeCommand: command,
    ...container,
    workspaceFolder: literal(path.posix.join(WORKSPACE, subfolder)),
    init: true,
    remoteUser: USER,
    updateRemoteUserUID: false,
    postStartCommand: ['bash', `${DEV_SCRIPTS}/start.sh`],
    waitFor: 'postStartCommand',
    customizations: { vscode: { extensions: ['ms-python.python'], settings: editorSettings(plan, subfolder) } },
  };
  const header = [
    '// Needs contractbox on the host, where "initializeCommand" makes this image from contracts.toml:',
    `// ${image}`,
    '// It keeps your edits to this file as long as that name is in it.',
  ].join('\n');
  return {
    [CONFIG_NAME]: `${header}\n${JSON.stringify(config, null, 2)}\n`,
    ...(hasCompose && { [COMPOSE_NAME]: renderCompose(plan, id, path.posix.join('..', toRoot)) }),
  };
}

function editorSettings({ name, suite }: SuitePlan, subfolder: string): object {
  const marker = suite.marker === false ? '' : (suite.marker ?? name);
  const places = new Map(Object.entries({ tmp: SCRATCH, workspace: WORKSPACE }));
  // What the other placeholders stand for is known only on each machine.
  const args = suite.args.map((arg) => fillPlaceholders(arg, places)).filter((arg) => !arg.includes('${'));
  return {
    'python.defaultInterpreterPath': '/opt/venv/bin/python',
    'python.testing.pytestEnabled': true,
    'python.testing.cwd': literal(path.posix.join(WORKSPACE, repositoryPath(subfolder, suite.directory))),
    'python.testing.pytestArgs': ['-m', marker, ...suite.paths, ...args].map(literal),
  };
}

/** An editor would put a variable of the host in place of `${localEnv:NAME}`, and there is no way to escape it. */
function literal(text: string): string {
  if (!text.includes('${')) return text;
  throw new UsageError('config', `"${text}" cannot go in ${CONFIG_NAME}, where "\${" starts a variable`);
}

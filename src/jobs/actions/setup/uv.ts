import path from 'node:path';
import { OWN_TOOLS, TOOL_CACHE } from '../../machine/paths.ts';
import { pythonFor } from '../../machine/versions.ts';
import { type Action, type ActionContext, type ActionPlan, type Inputs, isOn, line, linesOf } from '../action.ts';
import { requireFile, settingIn, versionsIn } from '../version-files.ts';
import { installTool, requirementOf } from './python.ts';

const UV_BIN = `${TOOL_CACHE}/uv`;

export const setupUv: Action = {
  inputs: [
    ...['version', 'version-file', 'pyproject-file', 'uv-file', 'python-version', 'working-directory'],
    ...['activate-environment', 'venv-path', 'tool-dir', 'tool-bin-dir'],
  ],
  ignores: [
    ...['enable-cache', 'cache-dependency-glob', 'cache-suffix', 'cache-local-path', 'prune-cache', 'cache-python'],
    ...['restore-cache', 'save-cache', 'ignore-nothing-to-cache', 'ignore-empty-workdir', 'github-token', 'checksum'],
    ...['add-problem-matchers', 'cache-dependency-path', 'uv-cache-dir', 'if-use-cache'],
  ],
  async plan(inputs, context) {
    const folder = path.posix.resolve(context.github.workspace, inputs['working-directory'] ?? '.');
    const python = inputs['python-version'];
    const plan = useUv(inputs.version ?? (await requiredUv(inputs, context, folder)));
    // Version 5 made and activated an environment whenever it was given a Python.
    const activates = isOn(inputs['activate-environment']) || (context.major === 5 && python);
    const venv = activates ? path.posix.resolve(folder, inputs['venv-path'] ?? '.venv') : '';
    const makeVenv = line(`${UV_BIN}/uv`, 'venv', venv, '--directory', folder, ...(python ? ['-p', python] : []));
    const variables = Object.entries({
      UV_PYTHON: python ?? '',
      VIRTUAL_ENV: venv,
      UV_TOOL_DIR: inputs['tool-dir'] ?? '',
      UV_TOOL_BIN_DIR: inputs['tool-bin-dir'] ?? '',
    });
    return {
      ...plan,
      tools: python ? [{ kind: 'python', version: pythonFor(python) }] : [],
      script: venv ? `${plan.script}\n${makeVenv}` : plan.script,
      path: [UV_BIN, ...linesOf(inputs['tool-bin-dir']), ...(venv ? [`${venv}/bin`] : [])],
      env: Object.fromEntries(variables.filter(([, value]) => value)),
      outputs: { ...plan.outputs, venv },
    };
  },
};

/** Without a version it is the uv that we install with. */
export function useUv(version = 'latest'): ActionPlan {
  const isOwn = version === 'latest';
  const install = isOwn
    ? `mkdir -p ${UV_BIN} && ln -sf ${OWN_TOOLS}/uv ${OWN_TOOLS}/uvx ${UV_BIN}`
    : `TOOL_BIN=${UV_BIN} ${installTool(requirementOf('uv', version))}`;
  return {
    effect: isOwn ? 'sets-up' : 'installs',
    script: `${install}\n${UV_BIN}/uv --version | awk '{ print "uv-version=" $2 }' >>"$GITHUB_OUTPUT"`,
    path: [UV_BIN],
    outputs: { 'uv-path': `${UV_BIN}/uv`, 'uvx-path': `${UV_BIN}/uvx` },
  };
}

async function requiredUv(inputs: Inputs, context: ActionContext, folder: string): Promise<string | undefined> {
  const named = inputs['version-file'] ?? inputs['uv-file'] ?? inputs['pyproject-file'];
  const at = (file: string) => path.posix.resolve(folder, file);
  if (named?.endsWith('.tool-versions')) return (await versionsIn(context, at(named), 'uv'))[0];
  const text = named && (await requireFile(context, at(named)));
  if (named?.endsWith('.txt')) return /^uv\s*([=<>~!][^\s;#\\]+)/m.exec(text ?? '')?.[1];
  for (const file of named ? [named] : ['uv.toml', 'pyproject.toml']) {
    const version = await settingIn(context, at(file), 'required-version', 'tool.uv.required-version');
    if (version) return version;
  }
  return undefined;
}

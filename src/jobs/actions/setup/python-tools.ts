import { HOME } from '../../machine/paths.ts';
import { pythonFor } from '../../machine/versions.ts';
import { type Action, type ActionPlan, isOn, line, linesOf } from '../action.ts';
import { versionsIn } from '../version-files.ts';
import { installTool, requirementOf, usePythons } from './python.ts';

// Actions that install a tool for Python projects.

const BIN = `${HOME}/.local/bin`;

function tool(name: string, version: string | undefined, plugins = ''): ActionPlan {
  const script = installTool(requirementOf(name, version), ...plugins.split(/\s+/).filter(Boolean));
  return { effect: /^v?\d+\.\d+\.\d/.test(version ?? '') ? 'installs' : 'resolves', script, path: [BIN] };
}

export const installPoetry: Action = {
  inputs: [
    ...['version', 'plugins', 'virtualenvs-create', 'virtualenvs-in-project', 'virtualenvs-path'],
    'installer-parallel',
  ],
  plan(inputs) {
    const plan = tool('poetry', inputs.version, inputs.plugins);
    const settings = {
      'virtualenvs.create': inputs['virtualenvs-create'] ?? 'true',
      'virtualenvs.in-project': inputs['virtualenvs-in-project'] ?? 'false',
      'virtualenvs.path': (inputs['virtualenvs-path'] ?? '{cache-dir}/virtualenvs').replace(/^~/, HOME),
      'installer.parallel': inputs['installer-parallel'] ?? 'true',
    };
    const configure = Object.entries(settings).map((pair) => line(`${BIN}/poetry`, 'config', ...pair));
    return { ...plan, script: [plan.script, ...configure].join('\n'), env: { VENV: '.venv/bin/activate' } };
  },
};

export const actionsPoetry: Action = {
  inputs: ['poetry-version', 'poetry-plugins'],
  plan: (inputs) => tool('poetry', inputs['poetry-version'], inputs['poetry-plugins']),
};

export const installHatch: Action = {
  inputs: ['version'],
  plan: ({ version }) => tool('hatch', version),
};

export const setupPdm: Action = {
  inputs: ['python-version', 'python-version-file', 'version', 'update-python'],
  ignores: ['cache', 'cache-dependency-path', 'cache-restore-exact-match', 'token', 'allow-python-prereleases'],
  async plan(inputs, context) {
    const file = inputs['python-version-file'];
    const [request = '3.x'] = file
      ? await versionsIn(context, file, 'python')
      : linesOf(inputs['python-version'] ?? (await context.read('.python-version')));
    const python = usePythons([pythonFor(request)]);
    const pdm = tool('pdm', inputs.version);
    return {
      ...python,
      effect: pdm.effect,
      script: `${python.script}\n${pdm.script}`,
      path: [BIN, ...((isOn(inputs['update-python'] ?? 'true') && python.path) || [])],
    };
  },
};

import { NotCovered } from '../../../errors.ts';
import { JOB_SCRIPTS, pythonPrefix } from '../../machine/paths.ts';
import { pythonFor } from '../../machine/versions.ts';
import { type Action, type ActionContext, type ActionPlan, type Inputs, isOn, line, linesOf } from '../action.ts';
import { requireFile, settingIn, versionsIn } from '../version-files.ts';

export const setupPython: Action = {
  inputs: [
    ...['python-version', 'python-version-file', 'architecture', 'freethreaded', 'update-environment'],
    ...['pip-version', 'pip-install'],
  ],
  ignores: ['cache', 'cache-dependency-path', 'check-latest', 'token', 'allow-prereleases'],
  async plan(inputs, context) {
    requireOwnArchitecture(inputs);
    const versions = (await requestedPythons(inputs, context))
      .map(pythonFor)
      .map((version) => (isOn(inputs.freethreaded) ? version.replace(/t?$/, 't') : version));
    const plan = usePythons(versions);
    const python = plan.outputs?.['python-path'] ?? 'python';
    const installs = [inputs['pip-version'] && `pip==${inputs['pip-version']}`, inputs['pip-install']].flatMap(
      (words) => (words ? line(python, '-m', 'pip', 'install', ...words.split(/\s+/)) : []),
    );
    return {
      ...plan,
      ...(!isOn(inputs['update-environment'] ?? 'true') && { env: {}, path: [] }),
      effect: installs.length > 0 ? 'resolves' : 'sets-up',
      script: [plan.script, ...installs].join('\n'),
    };
  },
};

export function requireOwnArchitecture({ architecture = 'x64' }: Inputs): void {
  if (!/^(x64|arm64)$/i.test(architecture)) throw new NotCovered(`it asks for the architecture ${architecture}`);
}

/** Puts them on the PATH, the last one first. */
export function usePythons(versions: string[]): ActionPlan {
  const prefixes = versions.map(pythonPrefix);
  const prefix = prefixes.at(-1);
  if (!prefix) return { effect: 'sets-up' };
  const python = `${prefix}/bin/python`;
  return {
    effect: 'sets-up',
    tools: versions.map((version) => ({ kind: 'python', version })),
    script: [
      ...versions.map((version) => line('sh', `${JOB_SCRIPTS}/python.sh`, version)),
      `${python} -V | sed 's/Python /python-version=/' >>"$GITHUB_OUTPUT"`,
    ].join('\n'),
    path: prefixes.map((folder) => `${folder}/bin`),
    env: { pythonLocation: prefix, Python_ROOT_DIR: prefix, Python3_ROOT_DIR: prefix },
    outputs: { 'python-path': python },
  };
}

async function requestedPythons(inputs: Inputs, context: ActionContext): Promise<string[]> {
  if (inputs['python-version']) return linesOf(inputs['python-version']);
  const file = inputs['python-version-file'];
  if (!file) return linesOf(await context.read('.python-version'));
  if (!file.endsWith('.toml')) return versionsIn(context, file, 'python');
  await requireFile(context, file);
  return linesOf(await settingIn(context, file, 'project.requires-python', 'tool.poetry.dependencies.python'));
}

/** A line that installs a program of PyPI, with more packages beside it. */
export function installTool(requirement: string, ...others: string[]): string {
  return line('sh', `${JOB_SCRIPTS}/install-tool.sh`, ...others.map((name) => `--with=${name}`), '--', requirement);
}

/** `version` may be exact, a series such as "0.5.x" or "0.5", a range, or "latest". */
export function requirementOf(name: string, version = 'latest'): string {
  if (version === 'latest') return name;
  const [, numbers] = /^v?(\d+(?:\.\d+)?)(?:\.[x*])*$/.exec(version) ?? [];
  if (numbers) return `${name}==${numbers}.*`;
  if (/^v?\d/.test(version)) return `${name}==${version.replace(/^v/, '')}`;
  if (/^[=<>!]|^~=/.test(version)) return name + version.replace(/(?<=\d)\s+(?=[<>])/g, ',');
  throw new NotCovered(`${name} "${version}" cannot be supplied here`);
}

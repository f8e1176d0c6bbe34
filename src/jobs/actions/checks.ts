import path from 'node:path';
import { HOME, JOB_SCRIPTS, TOOL_CACHE } from '../machine/paths.ts';
import { type Action, type ActionContext, isOn, line, StepFailure } from './action.ts';
import { upload } from './artifacts.ts';
import { installTool, requirementOf } from './setup/python.ts';
import { useUv } from './setup/uv.ts';

// Actions that check something themselves.

export const preCommit: Action = {
  inputs: ['extra_args'],
  ignores: ['token'],
  // As in the action, the arguments are read by the shell.
  plan: ({ extra_args: extra = '--all-files' }) => ({
    effect: 'checks',
    script: `python -m pip install pre-commit\npre-commit run --show-diff-on-failure --color=always ${extra}`,
  }),
};

export const ruff: Action = {
  inputs: ['args', 'src', 'version', 'version-file'],
  ignores: ['github-token', 'checksum'],
  async plan({ args = 'check', src = '.', version, 'version-file': file }, context) {
    const wanted = version ?? (await dependencyOn('ruff', context, file ?? path.posix.join(src, 'pyproject.toml')));
    const folder = `${TOOL_CACHE}/ruff`;
    const run = line(`${folder}/ruff`, ...`${args} ${src}`.trim().split(/\s+/));
    return {
      effect: 'checks',
      script: `TOOL_BIN=${folder} ${installTool(requirementOf('ruff', wanted))}\n${run}`,
      path: [folder],
    };
  },
};

export const black: Action = {
  inputs: ['options', 'src', 'version', 'jupyter', 'use_pyproject'],
  ignores: ['summary'],
  async plan({ options = '--check --diff', src = '.', version, jupyter, use_pyproject }, context) {
    const wanted = isOn(use_pyproject) ? await dependencyOn('black', context, 'pyproject.toml') : version;
    const install = installTool(requirementOf(isOn(jupyter) ? 'black[jupyter]' : 'black', wanted));
    // The action splits its options as a shell would, but expands nothing.
    const run = `${line('printf', '%s', `${options} ${src}`)} | xargs ${HOME}/.local/bin/black`;
    return { effect: 'checks', script: `${install}\n${run}` };
  },
};

/** The versions of a package that a pyproject.toml or a requirements file asks for. */
async function dependencyOn(name: string, { read }: ActionContext, file: string): Promise<string | undefined> {
  const pattern = new RegExp(`(?:^|["'])${name}(?:\\[\\w*\\])? *((?:[=<>~!]=|[<>]) *\\d[\\w.*,<>=! ]*)`, 'm');
  return pattern.exec((await read(file)) ?? '')?.[1]?.trim();
}

export const buildPackage: Action = {
  inputs: ['path', 'skip-wheel', 'skip-sdist', 'upload-name-suffix'],
  plan(inputs) {
    const dist = '/tmp/baipp/dist';
    const name = `Packages${inputs['upload-name-suffix'] ?? ''}`;
    const only = isOn(inputs['skip-wheel']) ? ['--sdist'] : isOn(inputs['skip-sdist']) ? ['--wheel'] : [];
    const build = line('sh', `${JOB_SCRIPTS}/build-package.sh`, inputs.path ?? '.', dist, ...only);
    const [uv, uploading] = [useUv(), upload({ name, path: dist })];
    const script = [uv.script, build, uploading.script].join('\n');
    return { ...uploading, script, path: uv.path, outputs: { dist, 'artifact-name': name } };
  },
};

/** Succeeds if the jobs that it is given did. */
export const allsGreen: Action = {
  inputs: ['jobs', 'allowed-failures', 'allowed-skips'],
  plan(inputs) {
    const names = (text = '') => text.split(/[\s,"[\]]+/);
    const [failures, skips] = [names(inputs['allowed-failures']), names(inputs['allowed-skips'])];
    const isAllowed = (name: string, result: string) =>
      result === 'success' || failures.includes(name) || (result === 'skipped' && skips.includes(name));
    const red = resultsIn(inputs.jobs).filter(([name, { result }]) => !isAllowed(name, result));
    if (red.length > 0) throw new StepFailure(red.map(([name, { result }]) => `${name}: ${result}`).join(', '));
    return { effect: 'checks' };
  },
};

function resultsIn(json = ''): [string, { result: string }][] {
  try {
    return Object.entries(JSON.parse(json)).map(([name, job]) => [name, Object(job)]);
  } catch {
    throw new StepFailure('the input "jobs" is not JSON');
  }
}

import path from 'node:path';
import { type ActionContext, linesOf } from '../actions/action.ts';
import { settingIn } from '../actions/version-files.ts';
import { findPython, fitsPython } from '../machine/versions.ts';
import type { SurveyedStep } from './survey.ts';

const CHOOSES_PYTHON = /\b(uvx?|tox|nox|hatch|pdm)\b/;
const VERSION = /(?:(?<=[\s"',])|(?<=python=)|\bpython)(3\.(?:[89]|1[0-5])(?:\.\d+)?t?)\b|\bpy3\.?([89]|1[0-5])(t?)\b/g;

/**
 * The Pythons that uv or tox will probably ask for, so that they are in the image. A wrong guess only costs time:
 * one that is missing is installed when uv wants it.
 */
export async function foreseePythons(
  steps: SurveyedStep[],
  env: Record<string, string>,
  read: ActionContext['read'],
  present: string[],
): Promise<string[]> {
  const choosing = steps.filter(({ script = '' }) => CHOOSES_PYTHON.test(script));
  const variables = [env, ...choosing.map((step) => step.env), ...steps.map(({ plan }) => plan?.env ?? {})];
  const lines = [
    ...choosing.flatMap(({ script }) => linesOf(script).filter((line) => CHOOSES_PYTHON.test(line))),
    ...variables.map(({ UV_PYTHON = '', TOXENV = '' }) => ` ${UV_PYTHON} ${TOXENV}`),
  ];
  const named = [...lines.join('\n').matchAll(VERSION)].map(([, dotted, minor, free]) => dotted ?? `3.${minor}${free}`);
  const usingUv = choosing.filter(({ script = '' }) => /\buv (sync|run|venv|python|build|lock)\b/.test(script));
  if (named.length > 0 || usingUv.length === 0) return named;

  const folders = new Set(['.', ...usingUv.map(({ step }) => step['working-directory'] ?? '.')]);
  const wanted = await Promise.all([...folders].map((folder) => pythonOfProject(folder, read, present)));
  return wanted.filter((version) => version !== undefined);
}

async function pythonOfProject(folder: string, read: ActionContext['read'], present: string[]) {
  const [pinned] = linesOf(await read(path.posix.join(folder, '.python-version')));
  if (pinned) return findPython(pinned);
  const required = await settingIn({ read }, path.posix.join(folder, 'pyproject.toml'), 'project.requires-python');
  return required && !present.some((version) => fitsPython(version, required)) ? findPython(required) : undefined;
}

import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { parseConfig } from '../../src/project/config.ts';
import type { SuiteConfig } from '../../src/project/schema.ts';
import { pythonOf } from '../../src/project/tables/python.ts';
import { findDrift } from '../../src/workflows/drift.ts';
import type { ProjectFiles } from '../../src/workflows/files.ts';
import { importWorkflows } from '../../src/workflows/import.ts';

export type Tree = Record<string, string | Uint8Array>;

export const CI = '.github/workflows/ci.yml';
export const CONTRACTS = readFileSync(new URL('fixtures/contracts.yml', import.meta.url), 'utf8');
export const UV_PROJECT = {
  'uv.lock': '',
  'pyproject.toml': `[project]
optional-dependencies = { search = [], Big_Data = [] }
[dependency-groups]
dev = []
lint = []
`,
};
export const PYTHON = { uses: 'actions/setup-python@v5', with: { 'python-version': '3.12' } };
export const PIP = 'pip install -r requirements.txt';
/** The suite that mirrors `PYTHON`, `PIP` and a plain `pytest`. Keys can be appended. */
export const UNIT = `[python]
version = "3.12"
requirements = "requirements.txt"
[suites.unit]
job = "ci.yml#unit"
marker = false
`;

export function filesOf(tree: Tree, subfolder = ''): ProjectFiles {
  return {
    subfolder,
    list: async (folder) => {
      const prefix = folder && `${folder}/`;
      const below = Object.keys(tree).filter((file) => file.startsWith(prefix));
      return [...new Set(below.map((file) => file.slice(prefix.length).split('/')[0] as string))];
    },
    read: async (file) => (tree[file] === undefined ? undefined : Buffer.from(tree[file])),
  };
}

/** A workflow with the one job `unit`, where a string stands for a `run` step. */
export function workflowOf(steps: (string | object)[], job: object = {}): string {
  const all = steps.map((step) => (typeof step === 'string' ? { run: step } : step));
  return stringify({ jobs: { unit: { 'runs-on': 'ubuntu-latest', ...job, steps: all } } });
}

/** For a tree of which `init` must make a suite, with no drift straight afterwards. */
export async function importTree(tree: Tree, subfolder = '') {
  const { toml, ...result } = await importWorkflows(filesOf(tree, subfolder));
  if (!toml) throw new Error(`no suite was written: ${JSON.stringify(result.unread)}`);
  const config = parseConfig(Buffer.from(toml), 'contracts.toml');
  const suite = Object.values(config.suites)[0] as SuiteConfig;
  expect(await findDrift(config, filesOf(tree, subfolder), { configFile: '', configText: toml })).toEqual([]);
  return { ...result, toml, config, suite, python: pythonOf(config, suite) };
}

/** Why `init` makes no suite of a tree. */
export async function whyNoSuite(tree: Tree): Promise<string> {
  const { toml, suites, unread } = await importWorkflows(filesOf(tree));
  expect([toml, suites]).toEqual([undefined, []]);
  return unread.map(({ reason }) => reason).join('\n');
}

export const treeOf = (steps: (string | object)[], job: object = {}, tree: Tree = {}) => ({
  ...tree,
  [CI]: workflowOf([PYTHON, ...steps], job),
});

export function importSteps(steps: (string | object)[], job: object = {}, tree: Tree = {}) {
  return importTree(treeOf(steps, job, tree));
}

export function driftOf(configText: string, tree: Tree, suites?: string[]) {
  const config = parseConfig(Buffer.from(configText), 'contracts.toml');
  return findDrift(config, filesOf(tree), { configFile: 'contracts.toml', configText, suites });
}

export function lineOf(text: string, piece: string): number {
  return text.split('\n').findIndex((line) => line.includes(piece)) + 1;
}

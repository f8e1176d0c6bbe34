import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { parseConfig } from '../../src/project/config.ts';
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

export async function importTree(tree: Tree, subfolder = '') {
  const result = await importWorkflows(filesOf(tree, subfolder));
  const config = parseConfig(Buffer.from(result.toml), 'contracts.toml');
  const [suite] = Object.values(config.suites);
  if (!suite) throw new Error('no suite was written');
  const reasons = result.unread.map(({ reason }) => reason).join('\n');
  return { ...result, config, suite, python: pythonOf(config, suite), reasons };
}

export function importSteps(steps: (string | object)[], job: object = {}, tree: Tree = {}) {
  return importTree({ ...tree, [CI]: workflowOf([PYTHON, ...steps], job) });
}

export function driftOf(configText: string, tree: Tree, suites?: string[]) {
  const config = parseConfig(Buffer.from(configText), 'contracts.toml');
  return findDrift(config, filesOf(tree), { configFile: 'contracts.toml', configText, suites });
}

export function lineOf(text: string, piece: string): number {
  return text.split('\n').findIndex((line) => line.includes(piece)) + 1;
}

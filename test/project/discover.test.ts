import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { EXAMPLE_PROJECT, findProject } from '../../src/project/discover.ts';
import { planSuites } from '../../src/project/plan.ts';
import { loadProject } from '../../src/project/project.ts';
import { type Files, temporaryFolder, writeFiles } from '../support/repository.ts';

const CONFIG = '[python]\nversion = "3.12"\n[suites.unit]\n';
const LANGBOT = { 'pyproject.toml': '[project]\r\nname = "langbot"\r\n' };
const POLICY = `REQUIRED_CONTRACTS = {
    'postgres': {
        'migration_history',
    },
    "session_summary": {'summary'},
}
`;

function folderWith(files: Files): string {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return folder;
}

describe('the project', () => {
  test('is the named one, else the nearest upward', () => {
    const root = folderWith({ 'contracts.toml': CONFIG, 'api/contracts.toml': CONFIG, 'api/tests/a.py': '' });
    const cwd = path.join(root, 'api', 'tests');
    expect([findProject({ cwd }), findProject({ cwd, named: '../..' })]).toEqual([path.join(root, 'api'), root]);
  });

  test("is the chosen one or the example only in the toolkit's checkout", () => {
    const chosen = folderWith({ 'contracts.toml': CONFIG });
    expect([findProject({ cwd: toolkitRoot }), findProject({ cwd: toolkitRoot, chosen })]).toEqual([
      EXAMPLE_PROJECT,
      chosen,
    ]);
    expect(() => findProject({ cwd: temporaryFolder(), chosen })).toThrow('no contracts.toml and no LangBot checkout');
  });

  test('is never replaced by another when the named or chosen one is not a project', () => {
    expect(() => findProject({ cwd: toolkitRoot, named: 'src' })).toThrow('has no contracts.toml');
    expect(() => findProject({ cwd: toolkitRoot, chosen: path.join(temporaryFolder(), 'gone') })).toThrow(
      'does not exist',
    );
  });

  test('may spell its file in another letter case', async () => {
    const project = await loadProject(findProject({ cwd: folderWith({ 'Contracts.TOML': CONFIG }) }));
    expect(Object.keys(project.config.suites)).toEqual(['unit']);
  });
});

describe('a LangBot checkout', () => {
  test('gets the built-in profile and its lock, and is told which suites that lacks', async () => {
    const project = await loadProject(
      findProject({ cwd: folderWith({ ...LANGBOT, 'tests/utils/required_suites.py': POLICY }) }),
    );
    expect(project).toMatchObject({ name: 'LangBot', profile: 'langbot', missingSuites: ['session_summary'] });
    expect(Object.keys(project.config.suites).sort()).toEqual([
      'compiled_cli',
      'local_agent',
      'plugin_identity',
      'postgres',
      'security',
      'seekdb',
    ]);
    const versions = new Set(planSuites(project.config, ['all']).map(({ python }) => `python=${python?.version}`));
    expect(Object.keys(project.lock?.platforms['linux/amd64']?.conda ?? {})).toEqual(
      expect.arrayContaining([...versions]),
    );
  });

  test('keeps its own contracts.toml', async () => {
    expect(await loadProject(folderWith({ ...LANGBOT, 'contracts.toml': CONFIG }))).toMatchObject({
      profile: 'own',
      lock: undefined,
    });
  });

  test('older than the policy is told so', async () => {
    await expect(loadProject(folderWith(LANGBOT))).rejects.toThrow('older than its required suites');
  });

  test('is not a project that merely depends on LangBot', () => {
    const cwd = folderWith({ 'pyproject.toml': '[project]\nname = "langbot-plugin"\n[tool.x]\nname = "langbot"\n' });
    expect(() => findProject({ cwd })).toThrow('no contracts.toml');
  });
});

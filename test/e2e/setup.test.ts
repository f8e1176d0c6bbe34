import { expect, test } from 'vitest';
import { currentHost } from '../../src/host/host.ts';
import { savedSettings } from '../../src/host/settings.ts';
import { contract } from '../support/cli.ts';
import { createProject } from '../support/project.ts';
import { createRepository, temporaryFolder } from '../support/repository.ts';
import { contractOnTerminal, KEYS, privateHome, warmHome } from '../support/terminal.ts';

const savedIn = (env: NodeJS.ProcessEnv) => savedSettings({ ...currentHost(), env });

test('Enter alone leads from the first question to a green suite', async () => {
  const [cwd, env] = [createProject().root, warmHome()];
  const terminal = contractOnTerminal(['setup'], { cwd, env });
  for (const question of ['Most networks need none', 'Which project?', 'to prepare now?', 'to run then?'])
    await terminal.answer(question, KEYS.enter);

  await terminal.waitFor('✓ unit is ready');
  await terminal.waitFor('✓ unit passed in');
  await terminal.waitFor(/contract check.*contract hook.*contract devcontainer/s);
  expect(await terminal.exitCode).toBe(0);
  expect(savedIn(env).project).toBe(cwd);
});

test('an answer outlasts Ctrl-C, is cleared later, and its password is never shown', async () => {
  const options = {
    cwd: temporaryFolder(),
    env: { ...privateHome(), CONTRACT_PYPI: '', UV_DEFAULT_INDEX: '', UV_INDEX_URL: '', PIP_INDEX_URL: '' },
  };
  const toPythonIndex = KEYS.down.repeat(5) + KEYS.enter;
  const first = contractOnTerminal(['setup'], options);
  await first.answer('Most networks need none', `y${KEYS.enter}`);
  await first.answer('Which setting?', toPythonIndex);
  await first.answer('ends in /simple', `nonsense${KEYS.enter}`);
  await first.answer('expected a URL', `${KEYS.eraseLine}https://me:hunter2@index.invalid/simple${KEYS.enter}`);
  await first.answer('❯ Done', KEYS.interrupt);
  expect(await first.exitCode).toBe(130);
  expect(savedIn(options.env).pypi).toBe('https://me:hunter2@index.invalid/simple');

  const second = contractOnTerminal(['setup'], options);
  await second.waitFor(/Python index +https:\/\/index.invalid\/simple/);
  await second.answer('Most networks need none', `y${KEYS.enter}`);
  await second.answer('Which setting?', toPythonIndex);
  await second.answer('- clears it', `-${KEYS.enter}`);
  await second.answer('❯ Done', KEYS.enter);
  await second.waitFor('contract init');
  await second.answer('Which project?', KEYS.interrupt);
  expect(await second.exitCode).toBe(130);
  expect(savedIn(options.env).pypi).toBeUndefined();
  expect(first.text() + second.text()).not.toContain('hunt');
});

test('flags answer every question without a terminal, and a red suite is its status', async () => {
  const { root } = createProject({ 'test_unit.py': 'def test_wrong():\n    assert 1 == 2\n' });
  const options = { cwd: temporaryFolder(), env: warmHome() };
  const { exitCode, all } = await contract(['setup', '--project', root, '--warm', 'all', '--run', 'unit'], options);
  expect(all).toContain('✗ unit failed in');
  expect(exitCode).toBe(1);
  expect(savedIn(options.env).project).toBe(root);
});

test('a setting is saved alone, with no project and nothing from the environment', async () => {
  const options = { cwd: temporaryFolder(), env: { ...privateHome(), CONTRACT_APT: 'http://apt.invalid/debian' } };
  const saved = await contract(
    ['setup', '--proxy', 'me:hunter2@proxy.invalid:3128', '--proxy-bypass', '.lan'],
    options,
  );
  expect(saved.exitCode, saved.all).toBe(0);
  expect(saved.all).toContain('http://apt.invalid/debian (from the environment)');
  expect(saved.all).not.toContain('hunter2');

  await contract(['setup', '--clear', 'no_proxy'], options);
  const defaults = savedIn(privateHome());
  expect(savedIn(options.env)).toEqual({ ...defaults, proxy: 'me:hunter2@proxy.invalid:3128' });
});

test('a LangBot checkout from before its required suites is told what works in it', async () => {
  const { root } = createRepository({ 'pyproject.toml': '[project]\nname = "langbot"\n' });
  const { exitCode, all } = await contract(['setup', '--project', root], { cwd: root, env: privateHome() });
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/older than its required suites.*contract check/s)]);
});

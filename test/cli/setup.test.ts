import { readdirSync } from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { changesFrom, maskLogin, resolveTyped } from '../../src/cli/setup/answers.ts';
import { ensureEngine } from '../../src/cli/setup/engine.ts';
import type { SetupFlags } from '../../src/cli/setup/flags.ts';
import { chooseProject } from '../../src/cli/setup/project.ts';
import { warmSuite } from '../../src/cli/setup/warm.ts';
import type { Ask, Wizard } from '../../src/cli/setup/wizard.ts';
import type { Host } from '../../src/host/host.ts';
import { savedSettings, saveSettings } from '../../src/host/settings.ts';
import { LANGBOT_REPOSITORY } from '../../src/project/langbot.ts';
import { mockDesktop } from '../doctor/mocks.ts';
import { configOf, REQUIREMENTS } from '../support/project.ts';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.ts';

/** Each answer is given to the next question. A function is called first. Without answers there is no terminal. */
function wizardOn(host: Host, answers?: unknown[]): Wizard & { said: string[] } {
  const said: string[] = [];
  const ask = async ({ message }: { message: unknown }) => {
    if (!answers?.length) throw new Error(`unexpected question: ${message}`);
    const answer = answers.shift();
    return typeof answer === 'function' ? answer() : answer;
  };
  return {
    host,
    said,
    cwd: temporaryFolder(),
    signal: new AbortController().signal,
    options: { host },
    ask: answers && (ask as Ask),
    say: (text) => void said.push(text),
  };
}

async function hostCloning(platform: NodeJS.Platform, folder: string): Promise<Host> {
  const { host } = await mockDesktop(platform);
  const redirect = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${pathToFileURL(folder)}.insteadOf`,
    GIT_CONFIG_VALUE_0: LANGBOT_REPOSITORY,
  };
  return { ...host, env: { PATH: process.env.PATH, ...host.env, ...redirect } };
}

const plainProject = () => createRepository({ 'contracts.toml': configOf(), 'requirements.txt': REQUIREMENTS }).root;

test.each(['darwin', 'win32'] as const)('on %s it waits for the user to start the engine', async (platform) => {
  const { host, state } = await mockDesktop(platform, { isRunning: false });
  await expect(ensureEngine(wizardOn(host, [false]))).rejects.toMatchObject({ exitCode: 3 });
  const wizard = wizardOn(host, [true, () => (state.isRunning = true)]);
  await ensureEngine(wizard);
  const failure = expect.stringContaining('Start that engine');
  expect(wizard.said).toEqual([failure, failure, expect.stringContaining('✓ Docker 28.0.0')]);
});

test.each(['darwin', 'win32'] as const)('on %s a base that cannot be pulled leads to a mirror', async (platform) => {
  const { host, requests } = await mockDesktop(platform);
  const wizard = wizardOn(host, ['registry', 'mirror.invalid', 'stop']);
  await expect(warmSuite(wizard, plainProject(), 'unit')).rejects.toMatchObject({ code: 'pull', exitCode: 3 });
  const pulled = requests.flatMap((request) => /fromImage=([^&]+)/.exec(request)?.[1] ?? []);
  expect(pulled.map(decodeURIComponent)).toEqual(['debian', 'mirror.invalid/library/debian']);
  expect(savedSettings(host).registry).toBe('mirror.invalid');
});

test('without a terminal, a failed pull names the flag', async () => {
  const { host } = await mockDesktop('win32');
  const fix = expect.stringContaining('--registry');
  await expect(warmSuite(wizardOn(host), plainProject(), 'unit')).rejects.toMatchObject({ fix });
});

test('a fresh clone becomes the project, and is not cloned twice', async () => {
  const upstream = createRepository({
    'pyproject.toml': '[project]\nname = "langbot"\n',
    'tests/utils/required_suites.py': 'REQUIRED_CONTRACTS = {\n}\n',
  });
  const host = await hostCloning('darwin', upstream.root);
  const wizard = wizardOn(host, ['clone', '~/code/LangBot']);
  const directory = path.join(host.home, 'code', 'LangBot');
  expect(await chooseProject(wizard, {})).toMatchObject({ name: 'LangBot', directory });
  expect(savedSettings(host).project).toBe(directory);
  expect(wizard.said.join('\n')).toContain("contractbox's own checkout");

  upstream.remove('.git');
  expect(await chooseProject(wizard, { clone: directory })).toMatchObject({ directory });
  await chooseProject(wizard, { example: true });
  expect(savedSettings(host).project).toBeUndefined();
});

test('a failed clone leaves nothing, and a folder in use is refused', async () => {
  const wizard = wizardOn(await hostCloning('linux', temporaryFolder()));
  await expect(chooseProject(wizard, { clone: 'LangBot' })).rejects.toMatchObject({ code: 'fetch' });
  expect(readdirSync(wizard.cwd)).toEqual([]);
  writeFiles(wizard.cwd, { 'mine/notes.txt': '' });
  await expect(chooseProject(wizard, { clone: 'mine' })).rejects.toThrow('neither empty nor a LangBot checkout');
});

test('certificates are added to those saved, unless they are cleared', async () => {
  const wizard = wizardOn((await mockDesktop('win32')).host);
  writeFiles(wizard.cwd, { 'new.pem': rootCertificates[0] as string, 'binary.cer': Buffer.from([48, 130]) });
  await saveSettings(wizard.host, { certificates: ['old.pem'] });
  const added = path.join(wizard.cwd, 'new.pem');
  expect(changesFrom(wizard, { certificate: ['new.pem'] })).toEqual({ certificates: ['old.pem', added] });
  expect(changesFrom(wizard, { certificate: ['new.pem'], clear: ['certificates'] })).toEqual({ certificates: [added] });
  expect(() => changesFrom(wizard, { certificate: ['binary.cer'] })).toThrow('not a PEM certificate');
  expect(resolveTyped(wizard, ' "new.pem" ')).toBe(added);
});

test.each<[SetupFlags, string]>([
  [{ pypi: 'me:hunter2@index.invalid' }, '--pypi: expected a URL'],
  [{ proxy: 'http://me:hunter2/x@proxy.invalid' }, '%2F'],
  [{ registry: 'me:hunter2@mirror.invalid' }, 'docker login'],
  [{ base: 'bootstrap' }, 'only Linux'],
  [{ certificate: ['missing.pem'] }, 'there is no file'],
  [{ clear: ['format'] }, 'no such setting'],
])('%j is refused', async (flags, message) => {
  const wizard = wizardOn((await mockDesktop('darwin')).host);
  expect(() => changesFrom(wizard, flags)).toThrow(message);
  expect(() => changesFrom(wizard, flags)).not.toThrow('hunter2');
});

test.each([
  ['http://me:hunt', 'http://me:****'],
  ['me:hunter2@proxy.invalid:80', '**********@proxy.invalid:80'],
  ['https://token@index.invalid/simple', 'https://*****@index.invalid/simple'],
  ['https://index.invalid:8443/simple', 'https://index.invalid:8443/simple'],
  ['https:/', 'https:/'],
])('%s is shown as %s while it is typed', (typed, shown) => {
  expect(maskLogin(typed)).toBe(shown);
});

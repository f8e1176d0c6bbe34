import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { diagnose } from '../../src/doctor/diagnose.ts';
import { judgeArchitecture, judgeDisk } from '../../src/doctor/machine.ts';
import { judgeVersion } from '../../src/doctor/programs.ts';
import { fixFor } from '../../src/doctor/reach.ts';
import type { Host } from '../../src/host/host.ts';
import { loadSettings, saveSettings, settingsFile } from '../../src/host/settings.ts';
import { configOf } from '../support/project.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { mockDesktop } from './mocks.ts';

async function findingsOf(host: Host, config?: string, project?: string) {
  const cwd = temporaryFolder();
  if (config) writeFiles(cwd, { 'contracts.toml': config });
  const findings = await diagnose({ host, cwd, project, signal: new AbortController().signal });
  return Object.fromEntries(findings.map((finding) => [finding.check, finding]));
}

test('on an engine with no image, it says what it could not check, and only reads', async () => {
  const { host, requests } = await mockDesktop('darwin', { Arch: 'arm64' });
  expect(await findingsOf(host, configOf())).toMatchObject({
    engine: { status: 'ok', message: expect.stringMatching(/^Docker 28.0.0 at .* \(DOCKER_HOST\)$/) },
    architecture: { status: 'ok', message: expect.stringContaining('--platform linux/amd64') },
    project: { status: 'ok', message: expect.stringMatching(/: unit$/) },
    network: { status: 'unchecked', message: expect.stringContaining('no image') },
    disk: { status: 'unchecked' },
  });
  expect(requests.filter((request) => !request.startsWith('GET '))).toEqual([]);
  expect(readdirSync(host.env.CONTRACT_HOME as string)).toEqual([]);
});

test.each([
  ['win32', '.wslconfig'],
  ['darwin', 'Settings > Resources'],
] as const)('too little memory for SeekDB has a fix for %s', async (platform, fix) => {
  const { host } = await mockDesktop(platform, { MemTotal: 2 ** 30 });
  expect((await findingsOf(host)).memory).toMatchObject({ status: 'warning', fix: expect.stringContaining(fix) });
});

test('Windows containers are a problem', async () => {
  const { host } = await mockDesktop('win32', { Os: 'windows' });
  const fix = expect.stringContaining('Switch to Linux containers');
  expect((await findingsOf(host)).engine).toMatchObject({ status: 'problem', fix });
});

test('one problem does not hide the others', async () => {
  const { host } = await mockDesktop('darwin', { isRunning: false });
  await saveSettings(host, { base: 'bootstrap', certificates: [path.join(host.home, 'gone.pem')] });
  expect(await findingsOf(host, configOf('timeuot = "1m"'))).toMatchObject({
    git: { status: 'ok' },
    engine: { status: 'problem', message: expect.stringContaining('does not answer') },
    settings: { status: 'problem', message: expect.stringContaining('only Linux') },
    certificates: { status: 'problem', fix: expect.stringContaining('--clear certificates') },
    project: { status: 'problem', message: expect.stringContaining('Did you mean "timeout"') },
  });
});

test('no project here is a warning, and a named one that is missing is a problem', async () => {
  const { host } = await mockDesktop('darwin');
  expect((await findingsOf(host)).project?.status).toBe('warning');
  expect((await findingsOf(host, undefined, 'missing')).project?.status).toBe('problem');
});

test('settings that cannot be read are not quoted', async () => {
  const { host } = await mockDesktop('win32');
  writeFiles(path.dirname(settingsFile(host)), { 'settings.toml': 'proxy = "http://me:hunter2@proxy.invalid\n' });
  const findings = await findingsOf(host);
  expect(findings.settings).toMatchObject({ status: 'problem', message: expect.stringContaining('settings.toml:1') });
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test.each([
  ['git', '2.32.0', 'linux', 'ok', undefined],
  ['git', '2.100.1', 'linux', 'ok', undefined],
  ['git', '2.9.5', 'darwin', 'problem', 'brew install git'],
  ['git', undefined, 'win32', 'problem', 'winget install Git.Git'],
  ['node', '20.19.6', 'win32', 'problem', 'winget'],
  ['node', '24.0.0', 'darwin', 'ok', undefined],
] as const)('%s %s on %s is %s', (program, version, platform, status, fix) => {
  const finding = judgeVersion(program, version, platform);
  expect([finding.status, finding.fix]).toEqual([status, fix && expect.stringContaining(fix)]);
});

test('a full disk and an unknown architecture are problems', () => {
  expect([5e8, 3e9, 9e9].map((bytes) => judgeDisk(bytes, 'win32').status)).toEqual(['problem', 'warning', 'ok']);
  expect(judgeDisk(5e8, 'win32').fix).toContain('WSL');
  expect(judgeArchitecture('linux/riscv64').status).toBe('problem');
});

test.each([
  ['win32', 'certmgr.msc'],
  ['darwin', 'Keychain Access'],
] as const)('an unknown authority has a fix for %s', async (platform, fix) => {
  const settings = loadSettings((await mockDesktop(platform)).host);
  const output = 'curl: (60) SSL certificate problem: unable to get local issuer certificate';
  expect(fixFor(output, 'pypi', { settings, platform, needs: { go: false, npm: false } })).toContain(fix);
});

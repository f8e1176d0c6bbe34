import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectEngine } from '../../src/engine/engine.ts';
import { findLogin } from '../../src/engine/registry/login.ts';
import { freePort } from '../e2e/servers/listen.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const isWindows = process.platform === 'win32';

/** A folder with a program that prints the text, and ends with that status. */
function folderWith(name: string, text: string, status = 0): string {
  const folder = temporaryFolder();
  const [file, stream] = [isWindows ? `${name}.cmd` : name, name === 'ssh' ? '>&2' : ''];
  const script = isWindows ? `@echo ${text}${stream}\r\n@exit /b` : `#!/bin/sh\necho '${text}' ${stream}\nexit`;
  writeFiles(folder, { [file]: `${script} ${status}\n` });
  chmodSync(path.join(folder, file), 0o755);
  return folder;
}

/** Windows looks in the current folder first. Elsewhere, a relative PATH entry does the same. */
function hostIn(checkout: string, installed: string, config = {}) {
  const before = process.cwd();
  process.chdir(checkout);
  vi.stubEnv(
    'PATH',
    [...(isWindows ? [] : [`../${path.basename(checkout)}`]), installed, process.env.PATH].join(path.delimiter),
  );
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
  });
  writeFiles(installed, { 'config.json': JSON.stringify(config) });
  return { platform: process.platform, home: installed, env: { DOCKER_CONFIG: installed } };
}

test("a checkout's ssh is not run", async () => {
  const host = hostIn(folderWith('ssh', 'from the checkout', 1), folderWith('ssh', 'installed', 1));
  const DOCKER_HOST = `ssh://127.0.0.1:${await freePort()}`;
  await expect(connectEngine({ ...host, env: { DOCKER_HOST } })).rejects.toThrow('installed');
});

test.each([
  ['{"Username":"ada","Secret":"s"}', 0, { login: { username: 'ada', password: 's' } }],
  ['{"Username":"\\u003ctoken\\u003e","Secret":"t"}', 0, { login: { identitytoken: 't' } }],
  ['credentials not found in native keychain', 1, { problem: undefined }],
  ['hunter2', 1, { problem: 'docker-credential-mine is not installed, or it failed' }],
])("the installed credential helper is asked, not a checkout's: %s", async (answer, status, expected) => {
  const name = 'docker-credential-mine';
  const checkout = folderWith(name, '{"Username":"checkout"}');
  const host = hostIn(checkout, folderWith(name, answer, status), { credsStore: 'mine' });
  expect(await findLogin(host, 'images.invalid')).toMatchObject(expected);
});

import { expect, test } from 'vitest';
import { chooseManager } from '../../src/toolchains/node/managers.ts';

function choose(manifest: object | string, locks: Record<string, string>) {
  const text = typeof manifest === 'string' ? manifest : JSON.stringify({ dependencies: { a: '1' }, ...manifest });
  const files = new Map(
    Object.entries({ 'package.json': text, ...locks }).map(([name, body]) => [`web/${name}`, body]),
  );
  const snapshot = {
    entries: async () => new Map([...files.keys()].map((name) => [name, { mode: '100644', id: '' }])),
    read: async (name: string) => Buffer.from(files.get(name) ?? ''),
  };
  return chooseManager(snapshot, 'web');
}

test.each([
  [{}, { 'package-lock.json': '', 'npm-shrinkwrap.json': '' }, 'npm', undefined],
  [{}, { 'pnpm-lock.yaml': "lockfileVersion: '9.0'\n" }, 'pnpm', '10'],
  [{}, { 'pnpm-lock.yaml': "\uFEFFlockfileVersion: '6.0'\r\n" }, 'pnpm', '8'],
  [{}, { 'pnpm-lock.yaml': 'lockfileVersion: 5.4\n' }, 'pnpm', '7'],
  [{}, { 'pnpm-lock.yaml': "---\nlockfileVersion: '9.0'\n" }, 'pnpm', '12'],
  [{}, { 'yarn.lock': '# yarn lockfile v1\n' }, 'yarn', '1'],
  [{}, { 'yarn.lock': '__metadata:\r\n  version: 6\r\n' }, 'yarn', '3'],
  ['\uFEFF{"packageManager": "yarn@4.5.0+sha224.ab"}', { 'yarn.lock': '', 'package-lock.json': '' }, 'yarn', '4.5.0'],
])('%j with %j is installed by %s %s', async (manifest, locks, name, version) => {
  expect(await choose(manifest, locks)).toEqual({ manager: { name, version }, hasLock: true });
});

test('a package without dependencies needs no lock file', async () => {
  expect(await choose({ dependencies: {} }, {})).toEqual({ manager: { name: 'npm' }, hasLock: false });
});

test.each([
  [{}, {}, 'no lock file beside web/package.json'],
  [{ packageManager: 'pnpm@9.0.0' }, { 'yarn.lock': '' }, 'no lock file of pnpm'],
  [{}, { 'yarn.lock': '', 'package-lock.json': '' }, 'several lock files: package-lock.json, yarn.lock'],
  [{ packageManager: 'bun@1.2.0' }, {}, 'packageManager is "bun@1.2.0"'],
  [{ packageManager: 'pnpm@file:../x' }, {}, 'expected npm, pnpm or yarn'],
  ['{"name": ', {}, 'web/package.json is not valid JSON'],
])('%j with %j is refused', async (manifest, locks, message) => {
  await expect(choose(manifest, locks)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

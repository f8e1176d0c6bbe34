import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { savedSettings, saveSettings } from '../../src/host/settings.ts';
import { parseConfig } from '../../src/project/config.ts';
import { parseLock } from '../../src/project/lock.ts';
import { planSuites } from '../../src/project/plan.ts';
import { temporaryFolder } from '../support/repository.ts';

// The files beside this one are as release 0.1.0 wrote or read them. Never edit them.
const read = (file: string) => readFileSync(path.join(import.meta.dirname, file));
const written = (file: string) => JSON.parse(JSON.stringify(parse(read(file).toString())));

test.each(['example', 'langbot'])('the contracts.toml of %s opens whole, and every suite has a plan', (name) => {
  const file = `${name}/contracts.toml`;
  const config = parseConfig(read(file), file);
  // One version or file is read as a list of one.
  const expected = JSON.parse(JSON.stringify(written(file)), (key, value) =>
    ['version', 'requirements'].includes(key) ? [value].flat() : value,
  );
  expect(config).toMatchObject(expected);
  expect(new Set(planSuites(config, ['all']).map((plan) => plan.name))).toEqual(new Set(Object.keys(expected.suites)));
});

test.each(['example', 'langbot'])('the contracts.lock of %s opens whole', (name) => {
  const file = `${name}/contracts.lock`;
  // pgvector is now built from source. The server that it was locked with stays locked.
  const migrated = read(file)
    .toString()
    .replace('postgresql=16 pgvector', 'postgresql=16')
    .replace(/^.*\/pgvector-.*\n/m, '');
  expect(parseLock(read(file), file)).toMatchObject(JSON.parse(JSON.stringify(parse(migrated))));
});

test('settings open whole, and saving another keeps them all', async () => {
  const home = temporaryFolder();
  cpSync(path.join(import.meta.dirname, 'home'), home, { recursive: true });
  const host = { platform: process.platform, home, env: { CONTRACT_HOME: home } };
  await saveSettings(host, { npm: 'https://mirror.example/npm' });
  expect(savedSettings(host)).toEqual({ ...written('home/config/settings.toml'), npm: 'https://mirror.example/npm' });
});

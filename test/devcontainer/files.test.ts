import { linkSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { configFolder, requireConsent, writeAll } from '../../src/devcontainer/files.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const FILES = { 'devcontainer.json': 'new', 'compose.yaml': 'new' };

test('it asks about each file that would change, and a no or no answer stops it', async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { 'devcontainer.json': 'new', 'compose.yaml': 'mine' });
  const agree = vi.fn(async () => true);

  await requireConsent(folder, FILES, agree);
  expect(agree.mock.calls).toEqual([[`Overwrite ${path.join(folder, 'compose.yaml')}?`]]);
  await expect(requireConsent(folder, FILES, async () => false)).rejects.toMatchObject({ code: 'consent' });
  await expect(requireConsent(folder, FILES, undefined)).rejects.toMatchObject({ code: 'consent' });
});

test('a link in place of the folder or of a file is refused, even with consent', async () => {
  const [project, elsewhere] = [temporaryFolder(), temporaryFolder()];
  // Windows lets anyone make a junction.
  for (const name of ['.devcontainer', 'compose.yaml']) symlinkSync(elsewhere, path.join(project, name), 'junction');

  expect(() => configFolder(project)).toThrow('is a link');
  await expect(requireConsent(project, FILES, async () => true)).rejects.toThrow('is a link');
});

test('a file that shares its content with the old one is not changed', () => {
  const project = temporaryFolder();
  const folder = configFolder(project);
  writeFiles(project, { other: 'mine' });
  mkdirSync(folder);
  linkSync(path.join(project, 'other'), path.join(folder, 'compose.yaml'));

  expect(writeAll(folder, FILES).map((file) => readFileSync(file, 'utf8'))).toEqual(['new', 'new']);
  expect(readFileSync(path.join(project, 'other'), 'utf8')).toBe('mine');
});

import path from 'node:path';
import { expect, test } from 'vitest';
import { listWatchTargets } from '../../src/snapshots/ignored.ts';
import { createContext, fingerprint } from '../git/fixtures.ts';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.ts';

test('.git and ignored paths are ignored, but no tracked file and no folder that could get a new source', async () => {
  const repository = createRepository({ 'a.py': '', 'build/tracked': '' });
  repository.git('submodule', 'add', '--quiet', createRepository({ '.gitignore': 'out/' }).root, 'lib');
  repository.commit({ '.gitignore': '.venv/\nbuild/\n*.log\n' });
  repository.write({ '.venv/lib/a.py': '', 'build/other': '', 'logs/测试.log': '', 'new/b.py': '', 'lib/out/a': '' });
  const before = fingerprint(repository.root);
  const ignored = [
    '.git',
    '.git/index',
    '.venv',
    '.venv/later.py',
    'build/other',
    'logs/测试.log',
    'lib/.git',
    'lib/out',
  ];
  const watched = ['', 'a.py', 'build', 'build/tracked', 'logs', 'logs/later.py', 'new/b.py', '.gitignore', 'lib'];
  expect(await filterIgnored(repository.root, [...ignored, ...watched])).toEqual(ignored);
  expect(fingerprint(repository.root)).toEqual(before);
});

test('outside Git it ignores what a snapshot leaves out', async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { '.gitignore': '*.log', 'a.log': '', 'src/a.py': '', 'src/__pycache__/a': '', '.venv/a': '' });
  const ignored = ['a.log', 'src/__pycache__', '.venv'];
  expect(await filterIgnored(folder, [...ignored, 'src', 'src/a.py'])).toEqual(ignored);
});

async function filterIgnored(root: string, names: string[]): Promise<string[]> {
  const { isIgnored } = await listWatchTargets(root, createContext());
  return names.filter((name) => isIgnored(path.join(root, name)));
}

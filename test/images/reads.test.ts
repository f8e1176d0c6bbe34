import { expect, test } from 'vitest';
import { fingerprint, type Reads } from '../../src/images/traced/reads.ts';
import { takeSnapshot } from '../../src/snapshots/snapshot.ts';
import { createContext } from '../git/fixtures.ts';
import { createRepository, type TestRepository } from '../support/repository.ts';

const FILES = { 'pyproject.toml': 'a', 'src/pkg/code.py': 'a', 'docs/page.md': 'a', 'data/table.csv': 'a' };
const READS: Reads = {
  files: ['pyproject.toml', 'optional.txt'],
  folders: ['src/pkg'],
  probed: ['setup.cfg', 'docs', 'docs/page.md'],
};

test.each<[string, boolean, (repository: TestRepository) => unknown, Reads?]>([
  ['an edit to a file that was read', true, (repository) => repository.write({ 'pyproject.toml': 'b' })],
  ['a file that was looked for in vain', true, (repository) => repository.write({ 'optional.txt': '' })],
  ['a name that was looked for', true, (repository) => repository.write({ 'setup.cfg': '' })],
  ['a new file in a listed folder', true, (repository) => repository.write({ 'src/pkg/new.py': '' })],
  ['a deletion from a listed folder', true, (repository) => repository.remove('src/pkg/code.py')],
  ['an edit that a pattern matches', true, (repository) => repository.write({ 'data/table.csv': 'b' })],
  [
    'a commit, when HEAD was read',
    true,
    (repository) => repository.commit(),
    { files: ['.git/HEAD'], folders: [], probed: [] },
  ],
  [
    'any edit, when the trace is incomplete',
    true,
    (repository) => repository.write({ 'docs/page.md': 'b' }),
    'everything',
  ],
  ['emptying a file that was looked for', true, (repository) => repository.write({ 'docs/page.md': '' })],
  ['new attributes', true, (repository) => repository.write({ '.gitattributes': '* eol=crlf' })],
  [
    'a new file, when any name may have been looked for',
    true,
    (repository) => repository.write({ new: '' }),
    { files: [], folders: [], probed: 'all' },
  ],
  [
    'a first edit, when Git was asked for changes',
    true,
    (repository) => repository.write({ 'docs/page.md': 'b' }),
    { files: ['.git/index'], folders: [], probed: [] },
  ],
  ['an edit in a listed folder', false, (repository) => repository.write({ 'src/pkg/code.py': 'b' })],
  ['a new file elsewhere', false, (repository) => repository.write({ 'test_new.py': '', 'docs/new.md': '' })],
  ['a commit', false, (repository) => repository.commit()],
])('%s: installs again is %s', async (_name, changes, edit, reads = READS) => {
  const repository = createRepository(FILES);
  const context = createContext();
  const now = async () => fingerprint(await takeSnapshot(repository.root, context), reads, ['data/**']);
  const before = await now();
  edit(repository);
  expect((await now()) !== before).toBe(changes);
});

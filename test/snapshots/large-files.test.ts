import { readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createContext, snapshotOf } from '../git/fixtures.ts';
import { createRepository, temporaryFolder } from '../support/repository.ts';

const large = (text: string) => Buffer.alloc(8 * 2 ** 20, text);

/** A repository with an untracked large file that is not new, and a filter that counts how often it is read. */
function createProject() {
  vi.setSystemTime(Date.now() + 600_000);
  onTestFinished(() => void vi.useRealTimers());
  const count = path.join(temporaryFolder(), 'count').replaceAll('\\', '/');
  const repository = createRepository({ '.gitattributes': '*.bin filter=count' }).write({ '大.bin': large('a') });
  repository.git('config', 'filter.count.clean', `echo >>'${count}'; cat`);
  const context = createContext();
  const start = async () =>
    (await (await snapshotOf(repository.root, context)).read('大.bin'))?.toString('latin1', 0, 1);
  return { repository, start, reads: () => readFileSync(count).length };
}

test('a large untracked file is read once, and again after an edit that keeps its size and time', async () => {
  const { repository, start, reads } = createProject();
  utimesSync(repository.path('大.bin'), 1e9, 1e9);
  expect(await start()).toBe('a');
  const first = reads();
  expect(await start()).toBe('a');
  expect(reads()).toBe(first);
  utimesSync(repository.write({ '大.bin': large('b') }).path('大.bin'), 1e9, 1e9);
  expect(await start()).toBe('b');
});

test('a change of its filter or its attributes is seen', async () => {
  const { repository, start } = createProject();
  await start();
  repository.git('config', 'filter.count.clean', 'tr a c');
  expect(await start()).toBe('c');
  repository.write({ '.gitattributes': '' });
  expect(await start()).toBe('a');
});

test('it is read again if the repository had its content and has lost it', async () => {
  const { repository, start } = createProject();
  repository.git('hash-object', '-w', '大.bin');
  await start();
  repository.git('prune');
  expect(await start()).toBe('a');
});

import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { evict, listCache, ofProject } from '../../src/cache/cache.ts';
import { chooseEvictions } from '../../src/cache/eviction.ts';
import { DIRECTORY, writeMetadata } from '../../src/cache/metadata.ts';
import { digestOf } from '../../src/host/digest.ts';
import { temporaryFolder } from '../support/repository.ts';

function projectIn(cacheFolder: string) {
  const directory = temporaryFolder();
  writeMetadata({ cacheFolder, projectId: digestOf(directory) }, DIRECTORY, directory);
  const addRun = (letter: string, ...files: string[]) => {
    const folder = path.join(directory, '.contract', `20260101T000000Z-${letter.repeat(6)}`);
    mkdirSync(folder, { recursive: true });
    for (const file of files) writeFileSync(path.join(folder, file), 'x'.repeat(1000));
    return folder;
  };
  return { directory, addRun };
}

test("runs count, and one project's go, but not one that is running or holds a patch", async () => {
  const cache = temporaryFolder();
  const [mine, other] = [projectIn(cache), projectIn(cache)];
  const runs = [
    mine.addRun('a', 'receipt.json'),
    mine.addRun('b', 'receipt.json', 'shell.patch'),
    mine.addRun('c', 'output.log'),
    other.addRun('a', 'receipt.json'),
  ];
  const items = await listCache(undefined, cache);
  expect(items.filter(({ kind }) => kind === 'run').reduce((sum, { bytes }) => sum + bytes, 0)).toBe(5000);

  await evict(undefined, cache, chooseEvictions(ofProject(items, mine.directory), 0));
  expect(runs.map(existsSync)).toEqual([false, true, true, true]);
});

test('a link in place of the folder of runs is not followed', async () => {
  const cache = temporaryFolder();
  const elsewhere = projectIn(temporaryFolder());
  const run = elsewhere.addRun('a', 'receipt.json');
  symlinkSync(path.dirname(run), path.join(projectIn(cache).directory, '.contract'), 'junction');
  await evict(undefined, cache, chooseEvictions(await listCache(undefined, cache), 0));
  expect([existsSync(run), await listCache(undefined, cache)]).toEqual([true, []]);
});

import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { scratchPath } from '../../src/git/cache.ts';
import type { GitContext } from '../../src/git/context.ts';
import { takeSnapshot } from '../../src/snapshots/snapshot.ts';
import type { Transfer } from '../../src/snapshots/types.ts';
import { checkOut, createContext, snapshotOf } from '../git/fixtures.ts';
import { createRepository, type TestRepository } from '../support/repository.ts';

test('a full transfer holds the tree and HEAD, and no history', async () => {
  const repository = createRepository({ secret: 'removed long ago' });
  const secret = repository.git('rev-parse', 'HEAD:secret');
  const head = repository.remove('secret').commit({ a: 'committed' });
  const snapshot = await snapshotOf(repository.write({ a: 'edited' }).root);
  const transfer = await snapshot.transfer();
  expect(transfer?.changedFiles).toBe(Number.POSITIVE_INFINITY);
  const receiver = await receive(createRepository(), transfer);
  expect(receiver.git('show', `${snapshot.tree}:a`)).toBe('edited');
  expect(receiver.git('show', `${head}:a`)).toBe('committed');
  expect(() => receiver.git('cat-file', '-e', secret)).toThrow();
});

test('after a retained base, even a disposed one with edits, only the difference is sent', async () => {
  const context = createContext();
  const repository = createRepository({ big: randomBytes(100_000), a: '1' });
  const first = await takeSnapshot(repository.write({ 'new/deep/big': randomBytes(100_000) }).root, context);
  const receiver = await receive(createRepository(), await first.transfer());
  const base = await first.retain();
  expect(await first.transfer(base)).toBeUndefined();
  await first.dispose();

  const second = await snapshotOf(repository.write({ a: '22' }).root, context);
  const transfer = await second.transfer(base);
  expect(transfer?.changedFiles).toBe(1);
  expect(transfer?.bytes).toBeLessThan(1000);
  await receive(receiver, transfer);
  expect(receiver.git('rev-list', '--objects', second.tree)).toContain('new/deep/big');
});

test('a new commit of the same files is still sent', async () => {
  const context = createContext();
  const repository = createRepository({ a: '1' });
  const base = await (await snapshotOf(repository.root, context)).retain();
  repository.commit();
  expect(await (await snapshotOf(repository.root, context)).transfer(base)).toMatchObject({ changedFiles: 0 });
});

test('a snapshot outlives the removal of the cache, and a lost base means everything', async () => {
  const context = createContext();
  const repository = createRepository({ a: '1' });
  const base = await (await snapshotOf(repository.write({ a: '22' }).root, context)).retain();
  const snapshot = await snapshotOf(repository.write({ a: '333' }).root, context);
  rmSync(context.cacheFolder, { recursive: true });
  const transfer = await snapshot.transfer(base);
  expect(transfer?.changedFiles).toBe(Number.POSITIVE_INFINITY);
  rmSync(context.cacheFolder, { recursive: true });
  expect((await receive(createRepository(), transfer)).git('show', `${snapshot.tree}:a`)).toBe('333');

  repository.write({ a: '4444' });
  rmSync(context.cacheFolder, { recursive: true });
  await expect(snapshot.read('a')).rejects.toThrow(/has changed since/);
});

test('the cache levels off over 50 edits, and keeps the base that is in use', async () => {
  const context = createContext();
  const repository = createRepository({ a: 'a' }).write({ 'new/b': 'b' });
  const counts: number[] = [];
  let base: string | undefined;
  for (let cycle = 0; cycle < 50; cycle++) {
    const snapshot = await takeSnapshot(repository.write({ a: `edit ${cycle}` }).root, context);
    if (base) expect((await snapshot.transfer(base))?.changedFiles).toBe(1);
    const retained = await snapshot.retain();
    base ??= retained;
    await snapshot.dispose();
    counts.push(listCache(context).length);
  }
  expect(counts[49]).toBe(counts[30]);
}, 120_000);

test('what a dead process left is swept, and what a live one uses is not', async () => {
  const context = createContext();
  const live = scratchPath(path.join(context.cacheFolder, 'snapshots'));
  const pid = execaSync(process.execPath, ['--print', 'String(process.pid)']).stdout;
  const dead = path.join(path.dirname(live), path.basename(live).replace(`-${process.pid}-`, `-${pid}-`));
  for (const folder of [live, dead]) mkdirSync(folder, { recursive: true });
  await (await takeSnapshot(createRepository({ a: 'a' }).root, context)).dispose();
  expect(listCache(context)).toEqual([path.basename(live)]);
});

test('snapshots taken side by side agree', async () => {
  const context = createContext();
  const repository = createRepository({ a: 'a' }).write({ 'new/b': 'b' });
  const bases = await Promise.all(
    Array.from({ length: 6 }, async () => (await snapshotOf(repository.root, context)).retain()),
  );
  expect(new Set(bases).size).toBe(1);
  expect(listCache(context).filter((name) => name.startsWith('base-'))).toHaveLength(1);
});

async function receive(receiver: TestRepository, transfer: Transfer | undefined): Promise<TestRepository> {
  if (!transfer) throw new Error('there is nothing to transfer');
  await checkOut(receiver.root, transfer);
  return receiver;
}

function listCache({ cacheFolder }: GitContext): string[] {
  return readdirSync(path.join(cacheFolder, 'snapshots'));
}

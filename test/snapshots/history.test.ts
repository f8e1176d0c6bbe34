import { randomBytes } from 'node:crypto';
import { statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { type CheckoutOptions, checkoutAsCi, findBase } from '../../src/snapshots/base.ts';
import { takeSnapshot } from '../../src/snapshots/snapshot.ts';
import { checkOut, createContext } from '../git/fixtures.ts';
import { createRepository, TestRepository, temporaryFolder } from '../support/repository.ts';

// These run docker/checkout.sh on this machine. test/e2e/checkouts.test.ts runs it in a container.

/** A folder that follows a project, as an image and its containers do. */
function follow(project: TestRepository) {
  const context = createContext();
  const folder = new TestRepository(temporaryFolder());
  let held: string | undefined;
  async function sync(options?: Partial<CheckoutOptions>, ...flags: string[]) {
    const taken = await takeSnapshot(project.root, context);
    const asCi = { base: await findBase(taken, undefined), history: false, tags: false, ...options };
    const snapshot = options ? (await checkoutAsCi(taken, asCi)).snapshot : taken;
    const transfer = await snapshot.transfer(held);
    await checkOut(folder.root, transfer, ...flags);
    held = await snapshot.retain();
    await taken.dispose();
    folder.git('fsck', '--no-dangling');
    return { ...snapshot, bytes: transfer?.bytes ?? 0 };
  }
  return { folder, sync };
}

/** main: a tagged commit with a large file, and two more. feature: leaves main before the last. */
function createPullRequest() {
  const origin = createRepository({ large: randomBytes(100_000) });
  origin.git('tag', '--annotate', '--message=One', 'v1.0');
  origin.remove('large').commit({ a: 'a' });
  const clone = origin.clone();
  const base = origin.commit({ theirs: '' });
  clone.git('fetch', '--quiet');
  clone.git('remote', 'set-url', 'origin', 'https://me:secret@github.com/team/app.git');
  clone.git('switch', '--quiet', '--create', 'feature');
  return { clone, base, tip: clone.commit({ ours: '' }) };
}

describe.runIf(process.platform === 'linux')('the .git of a checkout', () => {
  test('by default it is one clean merge commit, and names no other', async () => {
    const { clone, base, tip } = createPullRequest();
    const { folder, sync } = follow(clone);
    await sync({ history: true });
    const { head } = await sync({});
    expect(folder.git('log', '--all', '--format=%H %s')).toBe(`${head} Merge ${tip} into ${base}`);
    expect(folder.git('status', '--short') + folder.git('for-each-ref')).toBe('');
    expect(() => folder.git('cat-file', '-e', base)).toThrow();
    expect(folder.git('remote', 'get-url', 'origin')).toBe('https://github.com/team/app');
  });

  test('with history, describe and a diff from the base work, and an edit sends only itself', async () => {
    const { clone } = createPullRequest();
    const { folder, sync } = follow(clone);
    await sync();
    expect((await sync({ history: true })).bytes).toBeGreaterThan(100_000);
    expect(folder.git('describe', '--dirty')).toMatch(/^v1\.0-4-g\w+$/);
    expect(folder.git('rev-parse', '--is-shallow-repository')).toBe('false');
    for (const text of ['1', '2']) {
      clone.write({ edited: text });
      expect((await sync({ history: true })).bytes).toBeLessThan(2000);
    }
    expect(folder.git('diff', '--name-only', 'origin/main...')).toBe('edited\nours');
    clone.commit();
    expect((await sync({ history: true })).bytes).toBeLessThan(2000);
    expect(folder.git('status', '--short')).toBe('');
  });

  test('a tag changes the id, and one that is gone leaves', async () => {
    const { clone } = createPullRequest();
    const { folder, sync } = follow(clone);
    const first = await sync({ history: true });
    clone.git('tag', 'v2.0');
    expect((await sync({ history: true })).history).not.toBe(first.history);
    expect(folder.git('describe', '--tags', '--abbrev=0')).toBe('v2.0');
    clone.git('tag', '--delete', 'v2.0');
    expect((await sync({ history: true })).id).toBe(first.id);
    expect(folder.git('for-each-ref', '--format=%(refname)')).toBe('refs/remotes/origin/main\nrefs/tags/v1.0');
    await sync();
    expect(folder.git('for-each-ref') + folder.git('remote')).toBe('');
  });

  test('tags alone bring their commits once, and no history', async () => {
    const { clone } = createPullRequest();
    const { folder, sync } = follow(clone);
    await sync({ tags: true });
    clone.write({ edited: '' });
    expect((await sync({ tags: true })).bytes).toBeLessThan(2000);
    expect(folder.git('ls-tree', '--name-only', 'v1.0')).toBe('large');
    expect(folder.git('rev-list', '--all', '--count')).toBe('2');
  });

  test('a depth of 2 has both parents', async () => {
    const { clone, base, tip } = createPullRequest();
    const { folder, sync } = follow(clone);
    await sync({});
    await sync({ depth: 2 });
    expect(folder.git('rev-parse', 'HEAD^1', 'HEAD^2')).toBe(`${base}\n${tip}`);
    expect(folder.git('rev-list', '--count', 'HEAD')).toBe('3');
    expect(folder.git('diff', '--name-only', 'HEAD^')).toBe('ours');
    await sync({ depth: 50 });
    expect(folder.git('rev-list', '--count', 'HEAD')).toBe('5');
  });

  test.each([
    ['no commit', () => createRepository()],
    ['SHA-256', () => createRepository({ a: 'a' }, temporaryFolder(), '--object-format=sha256')],
  ])('with no base and %s, uncommitted work is committed', async (_, create) => {
    const { folder, sync } = follow(create().write({ b: 'b' }));
    expect((await sync()).isDirty).toBe(true);
    expect((await sync({ history: true })).isDirty).toBe(false);
    expect(folder.git('status', '--short') + folder.git('show', 'HEAD:b')).toBe('b');
  });
});

describe.runIf(process.platform === 'linux')('two contents of one path never share a second', () => {
  const secondOf = (folder: TestRepository, name = 'a') => Math.floor(statSync(folder.path(name)).mtimeMs / 1000);

  test.each([[['--backdate']], [[]]])('in one folder, with the flags %j', async (flags) => {
    const project = createRepository({ a: '0', same: '' });
    const { folder, sync } = follow(project);
    await sync(undefined, ...flags);
    const first = secondOf(folder);
    for (const text of '1210') {
      const before = secondOf(folder);
      project.commit({ a: text });
      await sync(undefined, ...flags);
      expect(secondOf(folder)).toBeGreaterThan(before);
      expect(folder.git('diff-index', 'HEAD')).toBe('');
    }
    expect(secondOf(folder, 'same')).toBe(first);
  });

  test('in two builders', async () => {
    const builders = ['1', '2'].map((a) => follow(createRepository({ a })));
    await Promise.all(builders.map(({ sync }) => sync(undefined, '--backdate')));
    expect(new Set(builders.map(({ folder }) => secondOf(folder))).size).toBe(2);
  });

  test('through a link that now leads to another file', async () => {
    const project = createRepository({ one: '1', two: '2' });
    symlinkSync('one', project.path('a'));
    const { folder, sync } = follow(project);
    await sync(undefined, '--backdate');
    const before = secondOf(folder);
    symlinkSync('two', project.remove('a').path('a'));
    await sync();
    expect(secondOf(folder)).toBeGreaterThan(before);
  });
});

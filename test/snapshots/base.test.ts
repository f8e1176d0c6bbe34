import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { type CheckoutOptions, checkoutAsCi, checkoutLike, describeHead, findBase } from '../../src/snapshots/base.ts';
import { parseRemoteUrl } from '../../src/snapshots/ci/refs.ts';
import { type SnapshotOptions, takeSnapshot } from '../../src/snapshots/snapshot.ts';
import { createContext, fingerprint, sha256, snapshotOf, stubUserConfig, textsOf } from '../git/fixtures.ts';
import { createRepository, type Files, type TestRepository, temporaryFolder } from '../support/repository.ts';

const LINES = 'one\n2\n3\n4\n5\n6\nseven\n';

/** A clone on the branch `feature`, whose origin has since committed `theirs`. */
function diverge(theirs: Files, ...flags: string[]) {
  const origin = createRepository({ 'shared.txt': LINES, 'far/away': 'away' });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const clone = origin.clone(...flags);
  clone.git('switch', '--quiet', '--create', 'feature');
  const baseCommit = origin.commit(theirs);
  clone.git('fetch', '--quiet');
  return { origin, clone, baseCommit };
}

async function merge(
  { root }: TestRepository,
  options: Partial<CheckoutOptions> = {},
  taking: Partial<SnapshotOptions> = {},
) {
  const snapshot = await snapshotOf(root, taking);
  return checkoutAsCi(snapshot, { base: await findBase(snapshot, undefined), history: false, tags: false, ...options });
}

describe('the base', () => {
  test('is upstream/HEAD, else origin/HEAD, else none', async () => {
    const { origin, clone, baseCommit } = diverge({ b: 'b' });
    const found = async (repository: TestRepository) => findBase(await snapshotOf(repository.root), undefined);
    expect(await found(origin)).toBeUndefined();
    expect(await found(clone)).toMatchObject({
      ref: 'origin/main',
      branch: 'main',
      commit: baseCommit,
      committedAt: new Date(origin.git('log', '-1', '--format=%cI')).toISOString(),
      fetchedAt: expect.stringMatching(/^20\d\d-/),
    });
    origin.git('switch', '--quiet', '--create', 'release/2');
    clone.git('remote', 'add', '--fetch', 'upstream', origin.root);
    clone.git('remote', 'set-head', 'upstream', 'release/2');
    expect(await found(clone)).toMatchObject({ ref: 'upstream/release/2', branch: 'release/2' });
  });

  test('can be named as a branch, a branch of a remote, a tag or a commit', async () => {
    const { origin, clone, baseCommit } = diverge({ b: 'b' });
    origin.git('branch', 'stable');
    origin.git('tag', '--annotate', '--message=1', 'v1');
    clone.git('fetch', '--quiet');
    const snapshot = await snapshotOf(clone.root);
    for (const [name, ref, branch] of [
      ['stable', 'origin/stable', 'stable'],
      ['origin', 'origin/main', 'main'],
      ['v1', 'v1', 'main'],
      [baseCommit, baseCommit, 'main'],
    ]) {
      expect(await findBase(snapshot, name)).toMatchObject({ ref, branch, commit: baseCommit });
    }
    expect(await findBase(snapshot, 'main')).toMatchObject({
      ref: 'main',
      commit: snapshot.head,
      fetchedAt: undefined,
    });
    for (const name of ['nope', '--all', '', '^main', 'main:shared.txt']) {
      await expect(findBase(snapshot, name)).rejects.toMatchObject({
        exitCode: 2,
        message: expect.stringMatching(/no such branch/),
      });
    }
  });

  test('lists our changes since the merge base, and none of its own', async () => {
    const { clone } = diverge({ theirs: '' });
    clone.git('mv', 'shared.txt', '改名.txt');
    clone.commit();
    const base = await findBase(await snapshotOf(clone.write({ 'new/file': '' }).root), undefined);
    expect(await base?.changedFiles()).toEqual(['new/file', 'shared.txt', '改名.txt']);
    expect(Object.keys(await textsOf(await (base as NonNullable<typeof base>).snapshot()))).toContain('theirs');
  });

  test('a branch with no common history has none, unless one is named', async () => {
    const { clone } = diverge({});
    clone.git('switch', '--quiet', '--orphan', 'pages');
    clone.commit({ 'index.html': '' });
    const snapshot = await snapshotOf(clone.root);
    expect(await findBase(snapshot, undefined)).toBeUndefined();
    await expect(findBase(snapshot, 'origin/main')).rejects.toThrow('no commit in common');
  });

  test('a shallow clone merges while it reaches the merge base, and says what to fetch when not', async () => {
    const { clone } = diverge({ theirs: '' }, '--depth=1');
    clone.commit({ ours: '' });
    expect(await textsOf((await merge(clone)).snapshot)).toMatchObject({ theirs: '', ours: '' });
    await expect(merge(clone, { history: true })).rejects.toMatchObject({ fix: expect.stringMatching(/--unshallow/) });
    await expect(merge(clone, { depth: 5 })).rejects.toMatchObject({ fix: expect.stringMatching(/--unshallow/) });
    clone.git('fetch', '--quiet', '--depth=1');
    await expect(merge(clone)).rejects.toThrow('does not reach the commit');
  });

  test("GitHub's names come from the branch and the main remote", async () => {
    const { clone } = diverge({});
    const commit = clone.commit();
    clone.git('remote', 'set-url', 'origin', 'git@github.com:me/fork.git');
    clone.git('remote', 'add', 'upstream', 'https://me:secret@github.com/team/app.js/');
    expect(await describeHead(await snapshotOf(clone.root))).toEqual({ branch: 'feature', repository: 'team/app.js' });
    clone.git('switch', '--quiet', 'main');
    expect(await describeHead(await snapshotOf(clone.root, { ref: commit }))).toMatchObject({ branch: 'feature' });
  });

  test.each([
    ['git@github.com:me/app.git', 'github.com me/app'],
    ['ssh://git@example.com:2222/group/me/app', 'example.com me/app'],
    ['https://token@github.com/me/app.git', 'github.com me/app'],
    ['/home/me/app', undefined],
    ['C:/home/me/app', undefined],
    ['file:///home/me/app', undefined],
  ])('the URL %s', (url, expected) => {
    const parsed = parseRemoteUrl(url);
    expect(parsed && `${parsed.server} ${parsed.repository}`).toBe(expected);
  });
});

describe('the merge', () => {
  test('has both sides and uncommitted work, the same id each time, and leaves .git alone', async () => {
    const { clone } = diverge({ 'shared.txt': LINES.replace('one', '1'), theirs: 't' });
    clone.commit({ ours: 'o' });
    clone.write({ 'shared.txt': LINES.replace('seven', '7'), untracked: 'u' });
    const before = fingerprint(clone.root);
    const { snapshot, conflicts } = await merge(clone);
    expect(conflicts).toEqual([]);
    const shared = '1\n2\n3\n4\n5\n6\n7\n';
    expect(await textsOf(snapshot)).toEqual({
      'far/away': 'away',
      'shared.txt': shared,
      theirs: 't',
      ours: 'o',
      untracked: 'u',
    });
    expect((await merge(clone)).snapshot.id).toBe(snapshot.id);
    expect(fingerprint(clone.root)).toEqual(before);
  });

  test('a conflict gives the files and the unmerged tree, whatever driver would resolve it', async () => {
    const { clone } = diverge({ 'shared.txt': 'theirs\n', 冲突: 'theirs', other: '' });
    const marker = path.join(temporaryFolder(), 'ran').replaceAll('\\', '/');
    const driver = `touch '${marker}'`;
    stubUserConfig(`[merge "mine"]\n\tdriver = ${driver}\n[merge]\n\tdefault = mine\n`);
    clone.git('config', 'merge.mine.driver', driver);
    clone.commit({ '.gitattributes': '*.txt merge=union\n冲突 merge=mine\n', 'shared.txt': 'ours\n', 冲突: 'ours' });
    const { snapshot, conflicts, tip } = await merge(clone);
    expect(conflicts).toEqual(['shared.txt', '冲突']);
    expect([snapshot.head, tip]).toEqual(Array(2).fill(clone.git('rev-parse', 'HEAD')));
    expect(await snapshot.read('other')).toBeUndefined();
    expect(existsSync(marker)).toBe(false);
  });

  test.each(['blob:none', 'tree:0'])('a clone with --filter=%s fetches into the cache', async (filter) => {
    const { clone } = diverge({ 'shared.txt': LINES.replace('one', '1'), 'new/theirs': 't' }, `--filter=${filter}`);
    clone.commit({ 'shared.txt': LINES.replace('seven', '7') });
    const before = fingerprint(clone.root);
    expect(await (await findBase(await snapshotOf(clone.root), undefined))?.changedFiles()).toEqual(['shared.txt']);
    const { snapshot } = await merge(clone, { history: true });
    expect(await textsOf(snapshot)).toMatchObject({ 'shared.txt': '1\n2\n3\n4\n5\n6\n7\n', 'new/theirs': 't' });
    expect(await snapshot.transfer()).toBeDefined();
    expect(fingerprint(clone.root)).toEqual(before);
  });

  test('a submodule keeps its edits, follows the base when that moves it, and can stay empty', async () => {
    const library = createRepository({ version: '1' });
    const origin = createRepository();
    origin.git('submodule', 'add', '--quiet', library.root, 'lib');
    origin.commit();
    const clone = origin.clone('--recurse-submodules');
    origin.commit({ theirs: '' });
    clone.git('fetch', '--quiet');
    clone.write({ 'lib/edited': '' });
    expect(await textsOf((await merge(clone)).snapshot)).toMatchObject({
      theirs: '',
      'lib/version': '1',
      'lib/edited': '',
    });
    expect(await (await merge(clone, { submodules: false })).snapshot.read('lib/version')).toBeUndefined();

    library.commit({ version: '2' });
    origin.git('submodule', 'update', '--quiet', '--remote');
    origin.commit();
    clone.git('fetch', '--quiet', '--recurse-submodules=no');
    await expect(merge(clone)).rejects.toThrow('moves the submodule lib');
    clone.git('-C', 'lib', 'fetch', '--quiet');
    expect(await textsOf((await merge(clone)).snapshot)).toMatchObject({ 'lib/version': '2' });
  });

  test('LFS data is no conflict with a new pointer in the base, and no changed file', async () => {
    const origin = createRepository({
      '.gitattributes': '*.bin filter=lfs -text',
      'a.bin': pointerTo('old'),
      'b.bin': pointerTo('b'),
    });
    const clone = origin.clone();
    origin.commit({ 'a.bin': pointerTo('new') });
    clone.git('fetch', '--quiet');
    const { snapshot, conflicts } = await merge(clone.write({ 'a.bin': 'old', 'b.bin': 'b' }));
    expect(conflicts).toEqual([]);
    expect(await textsOf(snapshot)).toMatchObject({ 'a.bin': pointerTo('new'), 'b.bin': 'b' });
    expect(await textsOf((await merge(clone, { lfs: false })).snapshot)).toMatchObject({ 'b.bin': pointerTo('b') });
    expect(await (await findBase(await snapshotOf(clone.root), undefined))?.changedFiles()).toEqual([]);
    expect((await merge(clone.write({ 'a.bin': 'edited' }))).conflicts).toEqual(['a.bin']);
  });

  test.skipIf(process.platform === 'win32')(
    'an old Git is named, and is enough when the base is an ancestor',
    async () => {
      const { clone } = diverge({ theirs: '' });
      const real = path.join(clone.git('--exec-path'), 'git');
      const programs = createRepository().write({
        git: `#!/bin/sh\ncase "$*" in *" version") echo git version 2.34.1;; *" merge-tree "*) exit 129;; *) exec '${real}' "$@";; esac\n`,
      });
      chmodSync(programs.path('git'), 0o755);
      const host = { platform: process.platform, home: '', env: { PATH: programs.root } };
      await expect(merge(clone, {}, { host })).rejects.toThrow('Git 2.34.1 is too old to merge with origin/main');
      clone.git('merge', '--quiet', 'origin/main');
      expect((await merge(clone.write({ ours: '' }), {}, { host })).conflicts).toEqual([]);
    },
  );

  test('a later snapshot can be checked out in the same way', async () => {
    const { clone } = diverge({ theirs: 't' });
    const { snapshot } = await merge(clone, { history: true });
    const later = await snapshotOf(clone.write({ ours: 'o' }).root);
    expect((await checkoutLike(snapshot, later)).id).toBe((await merge(clone, { history: true })).snapshot.id);
    expect(await checkoutLike(later, later)).toBe(later);
  });

  test('outlives the removal of the cache, and ends with the first snapshot', async () => {
    const context = createContext();
    const snapshot = await takeSnapshot(diverge({ theirs: 't' }).clone.write({ ours: 'o' }).root, context);
    const base = await findBase(snapshot, undefined);
    const merged = await checkoutAsCi(snapshot, { base, history: false, tags: false });
    rmSync(context.cacheFolder, { recursive: true });
    expect(await textsOf(merged.snapshot)).toMatchObject({ theirs: 't', ours: 'o' });
    await base?.snapshot();
    await snapshot.dispose();
    expect(readdirSync(path.join(context.cacheFolder, 'snapshots'))).toEqual([]);
  });
});

function pointerTo(data: string): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(data)}\nsize ${data.length}\n`;
}

import { chmodSync, cpSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { EnvironmentError, Interrupted, UsageError } from '../../src/errors.ts';
import {
  createContext,
  editUnseen,
  fingerprint,
  snapshotOf,
  stubEnv,
  stubUserConfig,
  textsOf,
} from '../git/fixtures.ts';
import { createRepository, TestRepository, temporaryFolder, writeFiles } from '../support/repository.ts';

describe('the working tree', () => {
  test('a clean checkout is its commit', async () => {
    const repository = createRepository({ 'a.py': 'a', 'pkg/b.py': 'b' });
    expect(await snapshotOf(repository.root)).toMatchObject({
      tree: repository.git('rev-parse', 'HEAD^{tree}'),
      head: repository.git('rev-parse', 'HEAD'),
      root: repository.root,
      subfolder: '',
      differences: [],
    });
  });

  test('edits give the tree that `git add -A` would, are named, and change nothing on the host', async () => {
    const repository = createRepository({
      edited: '1',
      deleted: '1',
      file: '1',
      'folder/a': '1',
      '.gitignore': '*.log',
    });
    repository.remove('deleted').remove('file').remove('folder');
    repository.write({ edited: '22', 'file/inner': '2', folder: '2', '测试 a.py': '2', 'x.log': '2', intended: '2' });
    repository.git('add', '--intent-to-add', 'intended');
    const before = fingerprint(repository.root);
    const snapshot = await snapshotOf(repository.root);
    await snapshot.retain();
    await snapshot.transfer();
    expect(fingerprint(repository.root)).toEqual(before);
    repository.commit();
    expect(snapshot.tree).toBe(repository.git('rev-parse', 'HEAD^{tree}'));
    expect(snapshot.differences).toEqual([
      '5 uncommitted changes: deleted, edited, file, folder/a, intended',
      '3 untracked files: file/inner, folder, 测试 a.py',
    ]);
  });

  test('line endings are those of a checkout on Linux', async () => {
    const origin = createRepository({ 'run.sh': 'a\nb\n', 'run.bat': 'a\n', '.gitattributes': '*.bat eol=crlf\n' });
    const clone = origin.clone('--config', 'core.autocrlf=true', '--config', 'core.safecrlf=true');
    clone.write({ 'run.sh': 'a\r\nc\r\n', 'mixed.txt': 'a\r\nb\n' });
    expect(await textsOf(await snapshotOf(clone.root))).toMatchObject({
      'run.sh': 'a\nc\n',
      'mixed.txt': 'a\nb\n',
      'run.bat': 'a\r\n',
    });
  });

  test('modes and links come from the index where the disk has none', async () => {
    const origin = createRepository().stage('run.sh', '100755', 'old').stage('link', '120000', 'nowhere');
    origin.commitIndex();
    const clone = origin.clone('--config', 'core.symlinks=false');
    clone.git('config', 'core.fileMode', 'false');
    chmodSync(clone.write({ 'run.sh': 'newer', link: 'run.sh' }).path('run.sh'), 0o644);
    const snapshot = await snapshotOf(clone.root);
    expect([...(await snapshot.entries())].map(([name, { mode }]) => `${name} ${mode}`)).toEqual([
      'link 120000',
      'run.sh 100755',
    ]);
    expect(String(await snapshot.read('link'))).toBe('newer');
  });

  test('a tracked file that a rule ignores is there, with its edit', async () => {
    const repository = createRepository({ 'build/kept': 'old' });
    repository.commit({ '.gitignore': 'build/' });
    repository.write({ 'build/kept': 'newer', 'build/other': 'x' });
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({ '.gitignore': 'build/', 'build/kept': 'newer' });
  });

  test('an excluded folder keeps only its tracked files, unless it holds the project', async () => {
    const repository = createRepository({ 'out [1]/kept': 'a' }).write({ 'out [1]/log': 'b', 'out 1/new': 'c' });
    const exclude = [repository.path('out [1]'), repository.root, repository.path('absent')];
    expect(await textsOf(await snapshotOf(repository.root, { exclude }))).toEqual({
      'out [1]/kept': 'a',
      'out 1/new': 'c',
    });
  });

  test('an overlay replaces a file as if it were saved', async () => {
    const repository = createRepository({ 'lock.json': 'old\n' });
    repository.git('config', 'core.autocrlf', 'true');
    const snapshot = await snapshotOf(repository.root, { overlay: { 'lock.json': Buffer.from('new\r\n') } });
    expect(await textsOf(snapshot)).toEqual({ 'lock.json': 'new\n' });
    expect(snapshot.differences).toEqual(['1 proposed change: lock.json']);
  });

  test('LFS data travels as it is on disk, is announced, and the filter does not run', async () => {
    const repository = createRepository({ '.gitattributes': '*.bin filter=lfs -text\n' });
    repository.git('config', 'filter.lfs.clean', 'git hash-object -w --stdin');
    repository.git('config', 'filter.lfs.required', 'true');
    utimesSync(repository.write({ 'model.bin': 'weights' }).path('model.bin'), 1e9, 1e9);
    repository.commit();
    repository.write({ 'new.bin': 'more' });
    const before = fingerprint(repository.root);
    const snapshot = await snapshotOf(repository.root);
    expect(await textsOf(snapshot)).toMatchObject({ 'model.bin': 'weights', 'new.bin': 'more' });
    expect(snapshot.differences).toEqual([
      '1 untracked file: new.bin',
      expect.stringMatching(/^2 Git LFS files as on disk.*: model.bin, new.bin$/),
    ]);
    const committed = await snapshotOf(repository.root, { ref: 'HEAD' });
    expect(committed.differences).toEqual(['1 Git LFS file as a pointer, without the data: model.bin']);
    expect(fingerprint(repository.root)).toEqual(before);
  });
});

describe('edits that Git overlooks', () => {
  const formats = [['--index-version=2'], ['--index-version=4'], ['--split-index']];
  test.each(formats)('assume-unchanged and skip-worktree, with %s', async (format) => {
    const long = `pkg/${'x'.repeat(130)}`;
    const repository = createRepository({ [long]: '1', 'pkz/assumed': '1', 'pkz/skipped': '1', 'pkz/gone': '1' });
    repository.git('update-index', '--assume-unchanged', 'pkz/assumed', 'pkz/gone');
    repository.git('update-index', '--skip-worktree', 'pkz/skipped');
    repository.git('update-index', format);
    repository.write({ 'pkz/assumed': '2', 'pkz/skipped': '3' }).remove('pkz/gone');
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({
      [long]: '1',
      'pkz/assumed': '2',
      'pkz/skipped': '3',
    });
  });

  test.each([
    ['an old', () => 1e9],
    ['the present', () => Math.floor(Date.now() / 1000)],
  ])('the same length and %s modification time, even after a later `git status`', async (_, time) => {
    const repository = createRepository();
    await setTimeout(1020 - (Date.now() % 1000));
    editUnseen(repository, 'a.py', 'x = 1', 'x = 2', time());
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({ 'a.py': 'x = 2' });
    await setTimeout(1100);
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({ 'a.py': 'x = 2' });
    repository.git('update-index', '-q', '--refresh', '--force-write-index');
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({ 'a.py': 'x = 2' });
  });

  test('a copied checkout is refreshed once, and that hides no later edit', async () => {
    const origin = createRepository(Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`f${at}`, 'x = 1'])));
    const copy = new TestRepository(temporaryFolder());
    cpSync(origin.root, copy.root, { recursive: true });
    for (let at = 0; at < 250; at++) utimesSync(copy.path(`f${at}`), 1e9, 1e9);
    const context = createContext();
    const folder = path.join(context.cacheFolder, 'snapshots');
    const refreshes = () =>
      readdirSync(folder)
        .filter((name) => name.startsWith('index-'))
        .map((name) => statSync(path.join(folder, name, 'index')).ino);
    expect((await snapshotOf(copy.root, context)).differences).toEqual([]);
    const first = refreshes();
    expect(first).toHaveLength(1);
    utimesSync(copy.write({ f7: 'x = 2' }).path('f7'), 1e9, 1e9);
    expect((await snapshotOf(copy.root, context)).differences).toEqual(['1 uncommitted change: f7']);
    expect(refreshes()).toEqual(first);
  });
});

describe('kinds of checkout', () => {
  test('a linked worktree', async () => {
    const main = createRepository({ a: 'main' });
    const linked = new TestRepository(temporaryFolder());
    main.git('worktree', 'add', '--quiet', '-b', 'other', linked.root);
    const head = linked.commit({ a: 'other' });
    const snapshot = await snapshotOf(linked.write({ b: 'new' }).root);
    expect(snapshot.head).toBe(head);
    expect(await textsOf(snapshot)).toEqual({ a: 'other', b: 'new' });
  });

  test('submodules are filled in recursively, edits included', async () => {
    const middle = createRepository({ m: 'middle' });
    middle.git('submodule', 'add', '--quiet', createRepository({ i: 'inner' }).root, 'inner');
    middle.commit();
    const top = createRepository({ t: 'top' });
    top.git('submodule', 'add', '--quiet', middle.root, 'libs/middle');
    top.commit();

    const bare = await snapshotOf(top.root);
    expect(bare.differences).toEqual(['1 submodule not initialised, and so empty: libs/middle/inner']);
    expect((await bare.entries()).get('libs/middle/inner')?.mode).toBe('040000');

    top.git('submodule', 'update', '--quiet', '--init', '--recursive');
    top.write({ 'libs/middle/inner/i': 'edited', 'libs/middle/new': 'new' });
    const before = fingerprint(top.root);
    const snapshot = await snapshotOf(top.root);
    expect(await textsOf(snapshot)).toMatchObject({ 'libs/middle/inner/i': 'edited', 'libs/middle/new': 'new' });
    expect(snapshot.differences).toEqual([
      '1 uncommitted change: libs/middle/inner/i',
      '1 untracked file: libs/middle/new',
    ]);
    const committed = await textsOf(await snapshotOf(top.root, { ref: 'HEAD' }));
    expect(committed['libs/middle/inner/i']).toBe('inner');
    expect(committed).not.toHaveProperty(['libs/middle/new']);
    expect(fingerprint(top.root)).toEqual(before);
  });

  test('a nested repository stays out, since CI would not have its files', async () => {
    const repository = createRepository({ a: 'a' });
    createRepository({ b: 'b' }, repository.path('added'));
    repository.commit();
    createRepository({ c: 'c' }, repository.path('cloned'));
    createRepository({}, repository.path('unborn')).write({ d: 'd' });
    const snapshot = await snapshotOf(repository.root);
    expect(await textsOf(snapshot)).toEqual({ a: 'a' });
    expect(snapshot.differences).toEqual([expect.stringMatching(/^3 folders left out.*: added, cloned, unborn$/)]);
  });

  test.each([
    ['shallow', ['--depth=1'], []],
    ['sparse', ['--sparse'], []],
    ['sparse-index', ['--sparse'], ['--cone', '--sparse-index']],
    ['blobless', ['--sparse', '--filter=blob:none'], []],
    ['treeless', ['--sparse', '--filter=tree:0'], []],
  ])('a %s clone gives every file, and is left as it was', async (kind, flags, sparseFlags) => {
    const origin = createRepository({ top: 'old', 'far/away': 'old' });
    origin.commit({ top: 'top', 'far/away': 'away' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const clone = origin.clone(...flags);
    if (sparseFlags.length > 0) clone.git('sparse-checkout', 'init', ...sparseFlags);
    const before = fingerprint(clone.write({ top: 'edited', 'near/new': 'new' }).root);
    const context = createContext();
    const expected = { top: 'edited', 'far/away': 'away', 'near/new': 'new' };
    expect(await textsOf(await snapshotOf(clone.root, context))).toEqual(expected);
    if (kind !== 'shallow') {
      const older = await snapshotOf(clone.root, { ...context, ref: 'HEAD~' });
      expect(await textsOf(older)).toEqual({ top: 'old', 'far/away': 'old' });
    }
    origin.remove('.git');
    expect(await textsOf(await snapshotOf(clone.root, context))).toEqual(expected);
    expect(fingerprint(clone.root)).toEqual(before);
  });

  test('an unborn HEAD', async () => {
    const snapshot = await snapshotOf(createRepository().write({ a: 'a' }).root);
    expect(snapshot.head).toBeUndefined();
    expect(snapshot.differences).toEqual(['the repository has no commit yet', '1 untracked file: a']);
  });

  test('a merge is refused until its conflicts are resolved', async () => {
    const repository = createRepository({ a: 'base' });
    repository.git('switch', '--quiet', '--create', 'other');
    repository.commit({ a: 'other' });
    repository.git('switch', '--quiet', 'main');
    repository.commit({ a: 'mainline' });
    expect(() => repository.git('merge', 'other')).toThrow(/CONFLICT/);
    await expect(snapshotOf(repository.root)).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('1 unmerged file: a'),
    });
    repository.write({ a: 'both' }).git('add', 'a');
    expect((await snapshotOf(repository.root)).differences).toContain('a merge is in progress');
  });

  test('a project in a subfolder brings the whole repository', async () => {
    const repository = createRepository({ 'shared.py': 's', 'apps/api/a.py': 'a' });
    const snapshot = await snapshotOf(repository.path('apps/api'));
    expect(snapshot).toMatchObject({ root: repository.root, subfolder: 'apps/api' });
    expect(await textsOf(snapshot)).toEqual({ 'shared.py': 's', 'apps/api/a.py': 'a' });
  });

  test('a folder outside Git leaves out environments and caches', async () => {
    const folder = temporaryFolder();
    const junk = { '.venv/a': '', 'web/node_modules/a': '', '__pycache__/a.pyc': '', '.contract/a': '', 'a.log': '' };
    writeFiles(folder, { 'a.py': 'a', '.gitignore': '*.log', ...junk });
    createRepository({ b: 'b' }, path.join(folder, 'cloned'));
    const before = fingerprint(folder);
    const snapshot = await snapshotOf(folder);
    expect(await textsOf(snapshot)).toEqual({ 'a.py': 'a', '.gitignore': '*.log', 'cloned/b': 'b' });
    expect(snapshot).toMatchObject({ head: undefined, differences: ['the project is not in a Git repository'] });
    expect(fingerprint(folder)).toEqual(before);
  });

  test.each(['node_modules/', 'node_modules/kit/example/', 'node_modules/kit/example/*'])(
    'a project that its repository ignores by %s is outside Git',
    async (rule) => {
      const repository = createRepository({ '.gitignore': rule }).write({ 'node_modules/kit/example/a.py': 'a' });
      const snapshot = await snapshotOf(repository.path('node_modules/kit/example'));
      expect(snapshot).toMatchObject({ root: repository.path('node_modules/kit/example'), subfolder: '' });
      expect(await textsOf(snapshot)).toEqual({ 'a.py': 'a' });
    },
  );

  test('a tracked project in an ignored folder is still in Git', async () => {
    const repository = createRepository({ 'vendor/app/a.py': 'a' });
    repository.commit({ '.gitignore': 'vendor/' });
    expect((await snapshotOf(repository.path('vendor/app'))).subfolder).toBe('vendor/app');
  });

  test('a SHA-256 repository', async () => {
    const repository = createRepository({ a: 'a', b: 'b' }, temporaryFolder(), '--object-format=sha256');
    expect(await textsOf(await snapshotOf(repository.write({ b: 'edited' }).root))).toEqual({ a: 'a', b: 'edited' });
  });
});

describe('a ref', () => {
  test('takes the commit and none of the edits', async () => {
    const repository = createRepository({ a: 'first' });
    repository.git('tag', '--annotate', '--message=v1', 'v1');
    repository.commit({ a: 'second' });
    const snapshot = await snapshotOf(repository.write({ b: 'new' }).root, { ref: 'v1' });
    expect(snapshot).toMatchObject({ head: repository.git('rev-parse', 'HEAD~'), differences: [] });
    expect(await textsOf(snapshot)).toEqual({ a: 'first' });
  });

  test.each(['nope', '--all', 'HEAD:a', '^HEAD', '', 'f'.repeat(40)])('"%s" is a usage error', async (ref) => {
    await expect(snapshotOf(createRepository({ a: 'a' }).root, { ref })).rejects.toThrow(UsageError);
  });

  test('needs Git', async () => {
    await expect(snapshotOf(temporaryFolder(), { ref: 'HEAD' })).rejects.toThrow(/not in a Git repository/);
  });
});

describe('the host', () => {
  test("a hook's variables do not lead to its repository", async () => {
    const other = createRepository({ other: 'other' });
    const repository = createRepository({ a: 'a' }).write({ b: 'b' });
    const before = fingerprint(other.root);
    stubEnv({ GIT_DIR: other.path('.git'), GIT_INDEX_FILE: other.path('.git/index'), GIT_WORK_TREE: other.root });
    expect(await textsOf(await snapshotOf(repository.root))).toEqual({ a: 'a', b: 'b' });
    expect(fingerprint(other.root)).toEqual(before);
  });

  test('no hook and no file system monitor runs', async () => {
    const repository = createRepository({ 'hooks/post-index-change': '#!/bin/sh\necho >ran\n' });
    chmodSync(repository.path('hooks/post-index-change'), 0o755);
    stubUserConfig('[core]\nhooksPath = hooks\nfsmonitor = hooks/post-index-change\n');
    await snapshotOf(repository.write({ a: 'a' }).root);
    expect(readdirSync(repository.root).sort()).toEqual(['.git', 'a', 'hooks']);
  });

  test('tracked files that look like a repository are not taken for one', async () => {
    const config = '[core]\nrepositoryFormatVersion = 0\nbare = false\nworktree = .\n';
    const files = { 'app/HEAD': 'ref: refs/heads/main\n', 'app/config': config, 'app/objects/x': '', 'app/refs/x': '' };
    const repository = createRepository(files);
    expect(await snapshotOf(repository.path('app'))).toMatchObject({ root: repository.root, subfolder: 'app' });
  });

  test('a missing Git is named', async () => {
    const folder = temporaryFolder();
    stubEnv({ PATH: folder });
    await expect(snapshotOf(folder)).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/not installed/),
    });
  });

  test('an old Git is named', async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { git: '#!/bin/sh\necho git version 2.25.1\n', 'git.cmd': '@echo git version 2.25.1\r\n' });
    chmodSync(path.join(folder, 'git'), 0o755);
    stubEnv({ PATH: folder });
    await expect(snapshotOf(folder)).rejects.toThrow('Git 2.25.1 is too old');
  });

  test('a damaged repository is an error, not a folder outside Git', async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { '.git': 'gitdir: moved-away\n' });
    await expect(snapshotOf(folder)).rejects.toThrow(EnvironmentError);
    const repository = createRepository({ a: 'a' }).write({ '.git/index': 'garbage' });
    await expect(snapshotOf(repository.root)).rejects.toThrow(/index is damaged/);
  });

  test('an abort interrupts it', async () => {
    const controller = new AbortController();
    const pending = snapshotOf(createRepository({ a: 'a' }).root, { signal: controller.signal });
    controller.abort();
    await expect(pending).rejects.toThrow(Interrupted);
  });
});

describe('reading', () => {
  test('follows links inside the tree, and refuses the others', async () => {
    const repository = createRepository({ 'pkg/a': 'a' });
    const links = { folder: 'pkg', 'pkg/up': '../folder/a', loop: 'loop', out: '../secret', absolute: '/secret' };
    for (const [name, target] of Object.entries(links)) repository.stage(name, '120000', target);
    const snapshot = await snapshotOf(repository.root, { ref: repository.commitIndex() });
    expect(String(await snapshot.read('folder/up'))).toBe('a');
    for (const file of ['loop', 'pkg', 'pkg/a/b', 'absent']) expect(await snapshot.read(file)).toBeUndefined();
    for (const file of ['out', 'absolute', '../secret', '/secret']) {
      await expect(snapshot.read(file)).rejects.toThrow(/leads out of the repository/);
    }
  });

  test('files that are read together take two processes, and none the second time', async () => {
    const files = { a: '1', b: '', c: '1', d: '4444' };
    const snapshot = await snapshotOf(createRepository(files).root);
    await snapshot.entries();
    const trace = path.join(temporaryFolder(), 'trace');
    stubEnv({ GIT_TRACE: trace });
    const readEach = () => Promise.all(Object.keys(files).map(async (name) => String(await snapshot.read(name, 10))));
    expect([await readEach(), await readEach()]).toEqual(Array(2).fill(Object.values(files)));
    expect(readFileSync(trace, 'utf8').match(/built-in: git/g)).toHaveLength(2);
  });

  test('refuses a file over the limit', async () => {
    const snapshot = await snapshotOf(createRepository({ a: '12345' }).root);
    expect(String(await snapshot.read('a', 5))).toBe('12345');
    await expect(snapshot.read('a', 4)).rejects.toThrow('a is larger than the limit of 4 bytes');
  });
});

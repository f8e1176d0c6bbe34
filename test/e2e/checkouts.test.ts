import { randomBytes } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { startEnvironment } from '../../src/index.ts';
import { type SnapshotOptions, takeSnapshot } from '../../src/snapshots/snapshot.ts';
import { createContext, editUnseen, fingerprint, snapshotOf } from '../git/fixtures.ts';
import { createRepository, TestRepository, temporaryFolder, writeFiles } from '../support/repository.ts';

const CHECKOUT = ['sh', '/opt/contract/checkout.sh'];
const LIST = String.raw`find . -path ./.git -prune -o -printf '%p %y %m %l\n' -type f -exec sha256sum {} + | sort`;

let environment: Awaited<ReturnType<typeof startEnvironment>>;

beforeAll(async () => {
  environment = await startEnvironment({ project: path.join(toolkitRoot, 'examples', 'notes'), suite: 'security' });
});
afterAll(() => environment?.stop());

describe('what reaches the container', () => {
  test('a clone with CRLF and no modes or links gives LF, an executable and a dangling link', async () => {
    const origin = createRepository({ 'locked.txt': 'a\nb\n' });
    origin.stage('run.sh', '100755', '#!/bin/sh\necho old\n').stage('link', '120000', 'nowhere').commitIndex();
    const clone = origin.clone('--config', 'core.autocrlf=true', '--config', 'core.symlinks=false');
    clone.git('config', 'core.fileMode', 'false');
    chmodSync(clone.write({ 'run.sh': '#!/bin/sh\r\necho edited\r\n' }).path('run.sh'), 0o644);
    expect(readFileSync(clone.path('locked.txt'), 'utf8')).toBe('a\r\nb\r\n');
    const box = await checkOut(clone.root);
    expect(await box.run('./run.sh; wc -c <locked.txt; readlink link; test ! -e link')).toBe('edited\n4\nnowhere');
  });

  test('the repository has the real HEAD at depth 1, and no remote', async () => {
    const origin = createRepository({ a: '1', 'kept.txt': '', '.gitattributes': 'kept.txt export-ignore' });
    const head = origin.commit({ a: '2' });
    const clone = origin.clone();
    const box = await checkOut(clone.root);
    expect(await box.run('git log --format=%H; git status --short; git remote; git fsck --no-dangling')).toBe(head);
    expect(await box.run('git ls-files')).toBe('.gitattributes\na\nkept.txt');
    await box.sync(clone.write({ a: '33' }).root);
    expect(await box.run('git status --short')).toBe('M  a');
    const next = clone.commit();
    await box.sync(clone.root);
    expect(await box.run('git log --format=%H; git status --short')).toBe(next);
  });

  test('a linked worktree with a submodule', async () => {
    const main = createRepository({ a: 'a' });
    const linked = new TestRepository(temporaryFolder());
    main.git('worktree', 'add', '--quiet', '-b', 'other', linked.root);
    linked.git('submodule', 'add', '--quiet', createRepository({ 'inner.py': 'inner' }).root, '库 lib');
    const head = linked.commit();
    const box = await checkOut(linked.root);
    expect(await box.run('git rev-parse HEAD; git status --short; cat 库*/inner.py')).toBe(`${head}\ninner`);
    await box.sync(linked.write({ '库 lib/inner.py': 'edited' }).root);
    expect(await box.run('cat 库*/inner.py')).toBe('edited');
    linked.git('submodule', 'deinit', '--quiet', '--force', '--all');
    await box.sync(linked.root);
    expect(await box.run('find 库*; git status --short')).toBe('库 lib');
  });

  test('a tracked file that is ignored arrives, and an ignored environment is not sent', async () => {
    const repository = createRepository({ 'tracked.log': 'kept' });
    repository.commit({ '.gitignore': '*.log\n.venv/' });
    const box = await checkOut(repository.write({ '.venv/big': randomBytes(5_000_000) }).root);
    expect(await box.run('ls -A')).toBe('.git\n.gitignore\ntracked.log');
    expect(box.sentBytes).toBeLessThan(2000);
  });

  test('odd names keep every character', async () => {
    const names = ['测试 a.py', 'a:b.log', '-rf', 'line\nbreak.py', 'back\\slash', '"$(x)*'];
    const repository = createRepository();
    for (const name of names) repository.stage(name, '100644', 'x');
    const box = await checkOut(repository.root, { ref: repository.commitIndex() }, '--backdate');
    const listed = await box.run(`python -c 'import json, os; print(json.dumps(os.listdir()))'`);
    expect(JSON.parse(listed).sort()).toEqual(['.git', ...names].sort());
  });

  test('a test that writes into the checkout leaves the host alone', async () => {
    const repository = createRepository({ a: 'a' });
    const before = fingerprint(repository.root);
    expect(await (await checkOut(repository.root)).run('echo b >a; mkdir new; git status --short')).toBe(' M a');
    expect(fingerprint(repository.root)).toEqual(before);
  });

  test.each([
    ['shallow', ['--depth=1']],
    ['sparse', ['--sparse']],
    ['partial', ['--sparse', '--filter=blob:none']],
  ])('a %s clone arrives whole', async (_, flags) => {
    const origin = createRepository({ top: 'top' });
    const head = origin.commit({ 'far/away': 'away' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const box = await checkOut(origin.clone(...flags).root);
    expect(await box.run('git log --format=%H; git status --short; cat far/away')).toBe(`${head}\naway`);
  });

  test('an unborn HEAD, and a folder outside Git', async () => {
    const plain = temporaryFolder();
    writeFiles(plain, { a: 'a', '.venv/b': 'b' });
    for (const folder of [plain, createRepository().write({ a: 'a' }).root]) {
      const box = await checkOut(folder);
      expect(await box.run('git status --short; ! git rev-parse --quiet --verify HEAD')).toBe('A  a');
    }
  });

  test('a merge in progress, from a project in a subfolder', async () => {
    const repository = createRepository({ 'app/a': 'a' });
    repository.git('switch', '--quiet', '--create', 'other');
    repository.commit({ theirs: 'theirs' });
    repository.git('switch', '--quiet', 'main');
    const head = repository.commit({ ours: 'ours' });
    repository.git('merge', '--quiet', '--no-commit', 'other');
    const box = await checkOut(repository.path('app'));
    expect(await box.run('git rev-parse HEAD; git ls-files')).toBe(`${head}\napp/a\nours\ntheirs`);
  });

  test('LFS data, not its pointer', async () => {
    const repository = createRepository({ '.gitattributes': '*.bin filter=lfs -text' });
    repository.git('config', 'filter.lfs.clean', 'git hash-object --stdin');
    repository.commit({ 'model.bin': 'weights' });
    expect(await (await checkOut(repository.root)).run('cat model.bin')).toBe('weights');
  });

  test('a SHA-256 repository', async () => {
    const repository = createRepository({ a: 'a' }, temporaryFolder(), '--object-format=sha256');
    const box = await checkOut(repository.root);
    expect(await box.run('git rev-parse HEAD; git status --short')).toBe(repository.git('rev-parse', 'HEAD'));
  });
});

describe('a later snapshot', () => {
  const python = (code: string) => `env -u PYTHONDONTWRITEBYTECODE -u PYTHONPYCACHEPREFIX python -c '${code}'`;

  test('an edit of the same length, its time put back, runs the new code', async () => {
    const repository = createRepository({ 'real.py': 'x = 0' });
    repository.git('config', 'core.symlinks', 'false');
    repository.write({ 'link.py': 'real.py' }).stage('link.py', '120000', 'real.py');
    const show = python('import real, link; print(real.x, link.x)');
    const box = await checkOut(repository.root, {}, '--backdate');
    expect(await box.run(`${show}; ls __pycache__ | wc -l`)).toBe('0 0\n2');
    editUnseen(repository, 'real.py', 'x = 1', 'x = 2', 1e9);
    await box.sync(repository.root, {}, '--backdate');
    expect(await box.run(show)).toBe('2 2');
    editUnseen(repository, 'real.py', 'x = 3', 'x = 4', 1e9);
    await box.sync(repository.root);
    expect(await box.run(show)).toBe('4 4');
  });

  test('one edit rewrites one file, and what an install made or changed stays', async () => {
    const repository = createRepository({ 'pkg/a.py': 'a', 'pkg/b.py': 'b', 'version.py': 'unset' });
    const box = await checkOut(repository.root, {}, '--backdate');
    await box.run('mkdir p.egg-info; touch -d 2002-01-01 p.egg-info/x pkg/c.so; echo 1.0 >version.py');
    await box.run('touch -d 2002-01-01 version.py; git rm --quiet --cached pkg/b.py');
    await box.sync(repository.write({ 'pkg/a.py': 'edited' }).root);
    expect(await box.run('find * -type f -newermt 2003-01-01; cat version.py; ls p.egg-info/x pkg/*')).toBe(
      'pkg/a.py\n1.0\np.egg-info/x\npkg/a.py\npkg/b.py\npkg/c.so',
    );
  });

  test('a deleted module or package cannot be imported', async () => {
    const files = { 'kept/a.py': '', 'kept/gone.py': '', 'pkg/__init__.py': '', 'pkg/sub/__init__.py': '' };
    const repository = createRepository(files);
    const box = await checkOut(repository.root);
    await box.run(`${python('import kept.a, kept.gone, pkg.sub')}; touch pkg/sub/__pycache__/stray.cpython-39.pyc`);
    await box.sync(repository.remove('pkg').remove('kept/gone.py').root);
    expect(await box.run(`ls; ! ${python('import kept.gone')} 2>/dev/null`)).toBe('kept');
  });

  test('a base that the host has lost still ends in the right files', async () => {
    const repository = createRepository({ a: 'a' }).write({ 'old/b': 'b' });
    const box = await checkOut(repository.root);
    await box.run('touch built.so');
    await box.sync(repository.remove('old').write({ c: 'c' }).root, createContext());
    expect(await box.run('ls')).toBe('a\nbuilt.so\nc');
  });

  test('a transfer that is cut, empty or made for another base fails', async () => {
    const context = createContext();
    const repository = createRepository({ a: randomBytes(5000) });
    const first = await snapshotOf(repository.root, context);
    const second = await snapshotOf(repository.write({ b: 'b' }).root, context);
    const transfers = [await first.transfer(), await second.transfer(await first.retain())];
    const [whole, difference] = await Promise.all(transfers.map((transfer) => transfer && buffer(transfer.open())));
    for (const [input, message] of [
      [whole?.subarray(0, 2000), 'early EOF'],
      ['', 'the transfer is empty'],
      [difference, 'does not hold the snapshot'],
    ] as const) {
      const { exitCode, output } = await environment.exec([...CHECKOUT, newFolder()], { input });
      expect(exitCode).not.toBe(0);
      expect(output).toContain(message);
    }
  });
});

test('after any edits the container equals a fresh clone', async () => {
  const name = fc
    .array(fc.constantFrom('a', 'b.py', '测 c'), { minLength: 1, maxLength: 3 })
    .map((steps) => steps.join('/'));
  const edit = fc.record({
    kind: fc.constantFrom('add', 'add', 'delete', 'rename', 'mode', 'link', 'nest', 'attributes'),
    name,
    pick: fc.nat(50),
  });
  const rounds = fc.array(fc.array(edit, { minLength: 2, maxLength: 8 }), { minLength: 4, maxLength: 4 });
  const property = fc.asyncProperty(rounds, async (edits) => {
    const repository = createRepository({ a: 'a\n', 'b.py/a': 'b\n' });
    const box = await checkOut(repository.root, {}, '--backdate');
    for (const round of edits) {
      for (const step of round) applyEdit(repository, step);
      await box.sync(repository.root);
      repository.commit();
      const bundle = path.join(temporaryFolder(), 'bundle');
      repository.git('bundle', 'create', '--quiet', bundle, 'main');
      const clone = newFolder();
      const cloning = `cat >${clone}.bundle; git clone --quiet --branch main ${clone}.bundle ${clone}; cd ${clone}`;
      expect(await box.run(LIST)).toBe(await box.run(`${cloning}; ${LIST}`, readFileSync(bundle)));
    }
  });
  const { CONTRACT_TEST_SEED = 20270102, CONTRACT_TEST_RUNS = 5 } = process.env;
  await fc.assert(property, {
    seed: Number(CONTRACT_TEST_SEED),
    numRuns: Number(CONTRACT_TEST_RUNS),
    endOnFailure: true,
  });
});

/** A new folder in the container that holds the project, and can follow its edits. */
async function checkOut(project: string, firstOptions: Partial<SnapshotOptions> = {}, ...firstFlags: string[]) {
  const folder = newFolder();
  const context = createContext();
  let base: string | undefined;
  const box = {
    sentBytes: 0,
    async sync(directory: string, options: Partial<SnapshotOptions> = {}, ...flags: string[]) {
      const snapshot = await takeSnapshot(directory, { ...context, ...options });
      const transfer = await snapshot.transfer(base);
      if (transfer) {
        const result = await environment.exec([...CHECKOUT, folder, ...flags], { input: transfer.open() });
        expect(result).toMatchObject({ exitCode: 0, output: '' });
        box.sentBytes += transfer.bytes;
      }
      base = await snapshot.retain();
      await snapshot.dispose();
    },
    async run(script: string, input?: Buffer) {
      const { exitCode, output } = await environment.exec(['sh', '-ec', `cd ${folder}; ${script}`], { input });
      expect(exitCode, output).toBe(0);
      return output.trimEnd();
    },
  };
  await box.sync(project, firstOptions, ...firstFlags);
  return box;
}

function newFolder(): string {
  return `/tmp/case-${randomBytes(4).toString('hex')}`;
}

function applyEdit(repository: TestRepository, { kind, name, pick }: { kind: string; name: string; pick: number }) {
  const listed = repository.git('ls-files', '-z', '--cached', '--others').split('\0');
  const files = listed.filter((file) => file && file !== '.gitattributes');
  const chosen = files[pick % files.length] ?? name;
  const text = `${pick}\n`;
  if (kind === 'add') place(repository, name, '100644', text);
  if (kind === 'mode') place(repository, chosen, pick % 2 ? '100755' : '100644', 'the same text\n');
  if (kind === 'link') place(repository, name, '120000', pick % 2 ? 'a' : '../nowhere');
  if (kind === 'nest') place(repository, `${chosen}/a`, '100644', text);
  if (kind === 'attributes') repository.write({ '.gitattributes': pick % 3 ? '*.py text eol=crlf\n' : '' });
  if (kind === 'delete' || kind === 'rename') clearWay(repository, chosen);
  if (kind === 'rename') place(repository, name, '100644', 'the same text\n');
}

/** Windows has neither links nor modes on disk, so there they are staged, as its users stage them. */
function place(repository: TestRepository, name: string, mode: string, content: string): void {
  clearWay(repository, name);
  mkdirSync(path.dirname(repository.path(name)), { recursive: true });
  if (process.platform === 'win32') {
    repository.git('config', 'core.symlinks', 'false');
    repository.write({ [name]: content }).stage(name, mode, content);
  } else if (mode === '120000') {
    symlinkSync(content, repository.path(name));
  } else {
    chmodSync(repository.write({ [name]: content }).path(name), Number.parseInt(mode.slice(3), 8));
  }
}

/** Removes whatever has this name, or the file or link that stands where one of its folders should be. */
function clearWay(repository: TestRepository, name: string): void {
  const prefixes = name.split('/').map((_, at, steps) => steps.slice(0, at + 1).join('/'));
  const isFolder = (prefix: string) => lstatSync(repository.path(prefix), { throwIfNoEntry: false })?.isDirectory();
  repository.remove(prefixes.find((prefix) => !isFolder(prefix)) ?? name);
}

import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { EnvironmentError, Interrupted, SuiteFailure, UsageError } from '../../src/errors.ts';
import type { GitContext } from '../../src/git/context.ts';
import type { SourceConfig } from '../../src/project/schema.ts';
import { openSource } from '../../src/sources/sources.ts';
import { createContext, redirect, sha256, snapshotOf, stubUserConfig, textsOf } from '../git/fixtures.ts';
import { createRepository, type Files, temporaryFolder } from '../support/repository.ts';
import { serveRepository } from './server.ts';

const REMOTE = 'https://127.0.0.1:1/acme/plugins';
const PATIENCE = { timeout: 15_000 };
const LOCK = { lock: 'lock.json' };

describe('a pinned source', () => {
  test('owner/name is fetched through insteadOf at its commit, and then works offline', async () => {
    const upstream = createRepository();
    const revision = upstream.commit({ a: 'pinned\n' });
    upstream.commit({ a: 'later\n' });
    stubUserConfig(`${redirect('https://github.com/acme/cli.git', upstream.root)}[core]\nautocrlf = true\n`);
    const context = createContext();
    for (const _ of ['online', 'offline']) {
      const source = await open({ repository: 'acme/cli', revision }, {}, context);
      expect(source).toMatchObject({ repository: 'acme/cli', revision, snapshot: { head: revision } });
      expect(source.kind === 'external' && (await textsOf(source.snapshot))).toEqual({ a: 'pinned\n' });
      upstream.remove('.git');
    }
  });

  test('a server that hands out only branches is asked for those', async () => {
    const upstream = createRepository();
    const revision = upstream.commit({ a: 'pinned' });
    upstream.commit({ a: 'later' });
    stubUserConfig(`${redirect(REMOTE, upstream.root)}[protocol]\nversion = 0\n`);
    expect(await open({ repository: REMOTE, revision })).toMatchObject({ snapshot: { head: revision } });
  });

  test('a commit that is not there, or the id of a tag, is refused', async () => {
    const upstream = createRepository({ a: 'a' });
    upstream.git('tag', '--annotate', '--message=v1', 'v1');
    stubUserConfig(redirect(REMOTE, upstream.root));
    await expect(open({ repository: REMOTE, revision: 'f'.repeat(40) })).rejects.toThrow(/cannot fetch f{40}/);
    await expect(open({ repository: REMOTE, revision: upstream.git('rev-parse', 'v1') })).rejects.toThrow(
      /not a commit/,
    );
  });

  test('a cut download, a damaged cache and two fetches at once all end in a usable cache', async () => {
    const upstream = createRepository();
    const source = { repository: REMOTE, revision: upstream.commit({ big: randomBytes(300_000) }) };
    const server = await serveRepository(upstream);
    stubUserConfig(redirect(REMOTE, server.url));
    const context = createContext();
    const sources = path.join(context.cacheFolder, 'sources');
    server.behaviour = 'cut';
    await expect(open(source, {}, context)).rejects.toThrow(EnvironmentError);
    expect(readdirSync(sources)).toEqual([]);

    server.behaviour = 'serve';
    await Promise.all([open(source, {}, context), open(source, {}, context)]);
    expect(readdirSync(sources)).toHaveLength(1);
    rmSync(path.join(sources, String(readdirSync(sources)[0]), 'objects', 'pack'), { recursive: true });
    const again = await open(source, {}, context);
    rmSync(sources, { recursive: true });
    expect(again.kind === 'external' && (await again.snapshot.read('big'))).toHaveLength(300_000);
  });

  test('an abort ends a fetch from a server that does not answer', async () => {
    const upstream = createRepository();
    const server = await serveRepository(upstream);
    stubUserConfig(redirect(REMOTE, server.url));
    server.behaviour = 'hang';
    const controller = new AbortController();
    const source = { repository: REMOTE, revision: upstream.commit() };
    const pending = open(source, {}, { ...createContext(), signal: controller.signal });
    await expect.poll(() => server.waiting, PATIENCE).toBe(1);
    controller.abort();
    await expect(pending).rejects.toThrow(Interrupted);
    await expect.poll(() => server.waiting, PATIENCE).toBe(0);
  });

  test('a fetch does not outlive a process that is killed, and its folder is swept', async () => {
    const upstream = createRepository();
    const revision = upstream.commit();
    const server = await serveRepository(upstream);
    stubUserConfig(redirect(REMOTE, server.url));
    server.behaviour = 'hang';
    const context = createContext();
    const program = path.join(temporaryFolder(), 'fetch.mjs');
    const contents = `import { openCommit } from '../../src/sources/fetch.ts';
      import { currentHost } from '../../src/host/host.ts';
      const [repository, revision, cacheFolder] = process.argv.slice(2);
      await openCommit(repository, revision, { host: currentHost(), cacheFolder, signal: new AbortController().signal });`;
    await build({
      stdin: { contents, resolveDir: import.meta.dirname },
      banner: { js: `const require = process.getBuiltinModule('module').createRequire(import.meta.url);` },
      bundle: true,
      platform: 'node',
      format: 'esm',
      outfile: program,
    });
    const child = execa(process.execPath, [program, REMOTE, revision, context.cacheFolder], { reject: false });
    await expect.poll(() => server.waiting, PATIENCE).toBe(1);
    child.kill('SIGKILL');
    await child;
    await expect.poll(() => server.waiting, PATIENCE).toBe(0);
    server.behaviour = 'serve';
    await open({ repository: REMOTE, revision }, {}, context);
    expect(readdirSync(path.join(context.cacheFolder, 'sources'))).toEqual([expect.stringContaining(revision)]);
  });

  test('a login is never prompted for, and a password is neither shown nor stored', async () => {
    const upstream = createRepository();
    const revision = upstream.commit({ a: 'a' });
    const server = await serveRepository(upstream);
    stubUserConfig(redirect('https://', 'http://'));
    const withLogin = (login: string) => ({ repository: server.url.replace('http://', `https://${login}`), revision });
    server.login = 'me:hunter2';
    const context = createContext();
    await expect(open(withLogin(''), {}, context)).rejects.toThrow(/terminal prompts disabled/);
    const refusal = await open(withLogin('me:wrong-secret@'), {}, context).catch((error) => error);
    expect(refusal.message).toMatch(/Authentication failed/);
    expect(refusal.message).not.toContain('wrong-secret');

    expect((await open(withLogin('me:hunter2@'), {}, context)).repository).toBe(withLogin('').repository);
    const files = readdirSync(context.cacheFolder, { recursive: true, withFileTypes: true }).filter((file) =>
      file.isFile(),
    );
    expect(files.map((file) => readFileSync(path.join(file.parentPath, file.name))).join()).not.toContain('hunter2');
  });
});

describe('a source lock', () => {
  const inTree = (files: object, rest = {}) => JSON.stringify({ revision: 'in-tree', root: 'plugins', files, ...rest });

  test('an external one is checked on every call, against the files as they are checked out', async () => {
    const upstream = createRepository();
    const revision = upstream.commit({ 'a.py': 'a\n', 'b.bat': 'b\n', '.gitattributes': '*.bat eol=crlf' });
    stubUserConfig(redirect(REMOTE, upstream.root));
    const context = createContext();
    const lockOf = (a: string) => ({
      'lock.json': JSON.stringify({ repository: REMOTE, revision, files: { 'a.py': a, 'b.bat': sha256('b\r\n') } }),
    });
    expect(await open(LOCK, lockOf(sha256('a\n')), context)).toMatchObject({ kind: 'external', verifiedFiles: 2 });
    await expect(open(LOCK, lockOf('0'.repeat(64)), context)).rejects.toMatchObject({
      exitCode: 1,
      message: `source "plugins" does not match its lock\n  a.py\n    locked 00000000…  found ${sha256('a\n').slice(0, 8)}…`,
      fix: 'To accept a newer revision: contract pin plugins <ref>',
    });
  });

  test('an in-tree one starts at the project, and may have a BOM, CRLF and upper-case digests', async () => {
    const lock = `\ufeff${inTree({ 'a.py': sha256('a').toUpperCase() }).replaceAll(',', ',\r\n')}`;
    const repository = createRepository({ 'app/lock.json': lock, 'app/plugins/a.py': 'a' });
    expect(await openSource('plugins', LOCK, await snapshotOf(repository.path('app')), createContext())).toEqual({
      kind: 'in-tree',
      root: 'app/plugins',
      repository: undefined,
      revision: 'in-tree',
      verifiedFiles: 1,
    });
  });

  const good = sha256('a');
  test.each([
    ['a missing file', inTree({ 'gone.py': good }), /gone.py\n {4}missing/],
    ['a folder', inTree({ '.': good }), /not a file/],
    ['a path above the root', inTree({ '../outside': good }), /outside\n {4}leaves/],
    ['an absolute path', inTree({ '/outside': good }), /outside\n {4}leaves/],
    ['a link out of the root', inTree({ link: good }), /link\n {4}leaves/],
    ['a file named __proto__', inTree({ 'a.py': good, ['__proto__']: good }), /__proto__\n {4}missing/],
    ['a root outside the repository', inTree({ 'a.py': good }, { root: '..' }), /leaves the repository/],
    ['a root that is a file', inTree({ 'a.py': good }, { root: 'outside' }), /lock.json: root/],
    ['no files', inTree({}), /lock.json: files: no file/],
    ['a short digest', inTree({ 'a.py': 'abc' }), /lock.json: files.a.py: expected a SHA-256/],
    [
      'a repeated file',
      inTree({ 'a.py': '0'.repeat(64), twin: good }).replace('twin', 'a.py'),
      /"a.py" is there twice/,
    ],
    ['no text', '', /lock.json is empty/],
    ['broken JSON', '{"revision": ', /lock.json is not valid JSON/],
    ['a list', '[]', /lock.json: expected object/],
    ['deep nesting', `${'['.repeat(5000)}${']'.repeat(5000)}`, /nested deeper/],
    ['too much text', ' '.repeat(2 ** 20 + 1), /limit of 1 MiB/],
    ...['file:///tmp/x', '/tmp/x', '../x', 'ext::true', 'http://127.0.0.1:1/x', '--upload-pack=true'].map(
      (repository): [string, string, RegExp] => [
        `the repository ${repository}`,
        inTree({ 'a.py': good }, { repository, revision: 'a'.repeat(40) }),
        /lock.json: repository: expected owner\/name/,
      ],
    ),
  ])('%s fails the suite', async (_, lock, message) => {
    const repository = createRepository({ 'lock.json': lock, 'plugins/a.py': 'a', outside: 'a' });
    const ref = repository.stage('plugins/link', '120000', '../outside').commitIndex();
    const failure = openSource('plugins', LOCK, await snapshotOf(repository.root, { ref }), createContext());
    await expect(failure).rejects.toThrow(SuiteFailure);
    await expect(failure).rejects.toThrow(message);
  });

  test('a missing lock fails the suite, and a branch as revision is wrong usage', async () => {
    await expect(open(LOCK)).rejects.toMatchObject({ exitCode: 1, message: expect.stringContaining('lock.json') });
    const lock = inTree({ 'a.py': good }, { repository: REMOTE, revision: 'main' });
    await expect(open(LOCK, { 'lock.json': lock })).rejects.toThrow(UsageError);
    await expect(open({ repository: REMOTE, revision: 'v1.0' })).rejects.toThrow(UsageError);
  });
});

async function open(config: SourceConfig, files: Files = {}, context: GitContext = createContext()) {
  const source = await openSource('plugins', config, await snapshotOf(createRepository().write(files).root), context);
  if (source.kind === 'external') onTestFinished(source.snapshot.dispose);
  return source;
}

import { expect, test } from 'vitest';
import { SuiteFailure } from '../../src/errors.ts';
import type { SourceConfig } from '../../src/project/schema.ts';
import { proposePin } from '../../src/sources/pin.ts';
import { openSource } from '../../src/sources/sources.ts';
import { createContext, fingerprint, redirect, sha256, snapshotOf, stubUserConfig } from '../git/fixtures.ts';
import { createRepository, type TestRepository } from '../support/repository.ts';

const REMOTE = 'https://127.0.0.1:1/acme/plugins';
const LOCK = { lock: 'lock.json' };

test('a lock keeps everything but its revision and digests, and the overlay passes verification', async () => {
  const { first, second } = createUpstream();
  const lockOf = (revision: string, digest: string) =>
    [
      `\ufeff{"note": "über {\\"revision\\": \\"${first}\\"}", "repository": "${REMOTE}",`,
      `\t"files" : { "a.py": "${digest}", "same.py": "${sha256('same').toUpperCase()}" },`,
      `\t"other": [{ "files": { "a.py": "${sha256('one')}" } }, 1.50],   "revision":"${revision}" }`,
    ].join('\r\n');
  const project = createRepository();
  project.git('config', 'core.autocrlf', 'true');
  project.commit({ 'lock.json': lockOf(first, sha256('one')) });
  const before = fingerprint(project.root);

  const { content, ...pin } = await propose(project, LOCK, 'main');
  expect(pin).toEqual({ from: first, to: second, file: 'lock.json' });
  expect(content.toString()).toBe(lockOf(second, sha256('two')));
  expect(fingerprint(project.root)).toEqual(before);
  const proposed = await snapshotOf(project.root, { overlay: { [pin.file]: content } });
  expect(await openSource('cli', LOCK, proposed, createContext())).toMatchObject({ revision: second });
});

test.each([
  ['a table', '[sources.cli] # the CLI\r\nrevision   = "PIN" # was OLD\r\n[sources.other]\r\nrevision = "OLD"\r\n'],
  ['an inline table', `\ufeff# 测试 OLD\n[sources]\nother = { revision = "OLD" }\ncli = { revision = 'PIN' }\n`],
  ['dotted keys', 'sources."cli".revision = "PIN"'],
])('in contracts.toml only the one revision changes, in %s', async (_, template) => {
  const { first, second } = createUpstream();
  const textOf = (pin: string) => template.replace('PIN', pin).replaceAll('OLD', first);
  const project = createRepository({ 'contracts.toml': textOf(first) });
  const { content } = await propose(project, { repository: REMOTE, revision: first }, 'main');
  expect(content.toString()).toBe(textOf(second));
});

test('a ref is a branch, a tag or a full commit id', async () => {
  const { upstream, first, second } = createUpstream();
  upstream.git('tag', '--annotate', '--message=v1', 'v1', first);
  upstream.git('tag', 'both', first);
  upstream.git('branch', 'both', second);
  upstream.git('branch', 'feature/only', first);
  const project = createRepository({ 'contracts.toml': `sources.cli.revision = "${first}"` });
  const resolve = async (ref: string) => (await propose(project, { repository: REMOTE, revision: first }, ref)).to;
  expect(await resolve('v1')).toBe(first);
  expect(await resolve('HEAD')).toBe(second);
  expect(await resolve('refs/heads/both')).toBe(second);
  expect(await resolve(first.toUpperCase())).toBe(first);
  await expect(resolve('both')).rejects.toThrow(/both a branch and a tag/);
  for (const ref of ['only', 'ma*', first.slice(0, 8)]) await expect(resolve(ref)).rejects.toThrow(/no branch or tag/);
});

test('a locked file that the new revision lacks is named', async () => {
  const { first } = createUpstream();
  const lock = JSON.stringify({ repository: REMOTE, revision: first, files: { 'moved.py': sha256('') } });
  const failure = propose(createRepository({ 'lock.json': lock }), LOCK, 'main');
  await expect(failure).rejects.toThrow(SuiteFailure);
  await expect(failure).rejects.toThrow(/moved.py\n {4}missing/);
});

test('an in-tree lock takes the digests of the working tree, and no other ref', async () => {
  const lockOf = (text: string) => JSON.stringify({ revision: 'in-tree', root: 'plugins', files: { a: sha256(text) } });
  const project = createRepository({ 'lock.json': lockOf('old'), 'plugins/a': 'old' }).write({ 'plugins/a': 'newer' });
  expect((await propose(project, LOCK, 'in-tree')).content.toString()).toBe(lockOf('newer'));
  await expect(propose(project, LOCK, 'main')).rejects.toMatchObject({ exitCode: 2 });
});

test('a pin of a built-in profile cannot move', async () => {
  const project = await snapshotOf(createRepository().root);
  const source = { repository: REMOTE, revision: 'a'.repeat(40) };
  const request = { name: 'cli', ref: 'main', source, project, configFile: undefined };
  await expect(proposePin(request, createContext())).rejects.toThrow(/built-in profile/);
});

function createUpstream() {
  const upstream = createRepository();
  stubUserConfig(redirect(REMOTE, upstream.root));
  const first = upstream.commit({ 'a.py': 'one', 'same.py': 'same' });
  return { upstream, first, second: upstream.commit({ 'a.py': 'two' }) };
}

async function propose(repository: TestRepository, source: SourceConfig, ref: string) {
  const project = await snapshotOf(repository.root);
  return proposePin({ name: 'cli', ref, source, project, configFile: 'contracts.toml' }, createContext());
}

import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { type HookOptions, hook } from '../../src/cli/commands/hook.ts';
import type { Flags } from '../../src/cli/flags.ts';
import { listPushed } from '../../src/git/hook/pushed.ts';
import { lineForOtherHook, scriptOf, starterOf } from '../../src/git/hook/script.ts';
import { writeAtomically } from '../../src/host/atomic-write.ts';
import { createRepository, TestRepository, temporaryFolder, writeFiles } from '../support/repository.ts';
import { createContext, stubUserConfig } from './fixtures.ts';

async function runHook(project: string, options: HookOptions = {}, flags: Flags = {}): Promise<string> {
  const out = new PassThrough() as PassThrough & NodeJS.WriteStream;
  const { signal } = createContext();
  await hook(
    { flags: { project, ...flags }, passed: [], program: 'contract', signal, out, isInteractive: false },
    options,
  );
  return String(out.read());
}

/** A repository with an empty remote, and a program in our place that records its arguments and input. */
function createPusher() {
  const repository = createRepository({ a: 'a' });
  repository.git('remote', 'add', 'origin', createRepository({}, temporaryFolder(), '--bare').root);
  const folder = path.join(temporaryFolder(), "it's $HOME 工具");
  const record = "const fs = require('fs'); fs.writeFileSync('called', process.argv.slice(2) + fs.readFileSync(0))";
  writeFiles(folder, { 'entry.cjs': record });
  const { node } = starterOf('contract', [], process.platform);
  const starter = { node, entry: path.join(folder, 'entry.cjs').replaceAll('\\', '/'), flags: ['--base=$(a b)'] };
  const push = async (script: string) => {
    writeAtomically(repository.path('.git/hooks/pre-push'), script, 0o755);
    repository.git('push', '--quiet', 'origin', 'main');
    return readFileSync(repository.path('called'), 'utf8');
  };
  return { repository, starter, push };
}

test('it can be installed twice, from any worktree, and removed twice', async () => {
  stubUserConfig('');
  const repository = createRepository({ 'app/contracts.toml': '' });
  const linked = new TestRepository(temporaryFolder());
  repository.git('worktree', 'add', '--quiet', '--detach', linked.root);
  const file = repository.path('.git/hooks/pre-push');
  expect(await runHook(repository.root)).toContain(`Installed ${file}`);
  await runHook(linked.path('app'), {}, { base: 'stable', merge: false });
  expect(readFileSync(file, 'utf8')).toContain('hook --run "$1" --project=app --base=stable --no-merge\n');
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o100).toBe(0o100);
  expect(await runHook(linked.root, { remove: true })).toContain('Removed');
  expect(existsSync(file)).toBe(false);
  expect(await runHook(repository.root, { remove: true })).toContain('not installed');
});

test("someone's hook is never replaced or removed, nor ours once they have added to it", async () => {
  stubUserConfig('');
  const repository = createRepository({ a: '' });
  const name = '.git/hooks/pre-push';
  await runHook(repository.root);
  const extended = readFileSync(repository.path(name), 'utf8').replace('node=', 'make lint || exit\nnode=');
  repository.write({ [name]: extended });
  expect(await runHook(repository.root)).toContain('already checks');
  await expect(runHook(repository.root, { remove: true })).rejects.toThrow('left as it is');
  expect(readFileSync(repository.path(name), 'utf8')).toBe(extended);

  repository.write({ [name]: '#!/bin/sh\nmake lint\n' });
  await expect(runHook(repository.root)).rejects.toMatchObject({
    exitCode: 2,
    fix: expect.stringContaining('hook --run'),
  });
  await runHook(repository.root, { remove: true });
  expect(readFileSync(repository.path(name), 'utf8')).toBe('#!/bin/sh\nmake lint\n');
});

test('core.hooksPath is respected, and a shared hook acts only where it was asked for', async () => {
  const shared = temporaryFolder().replaceAll('\\', '/');
  stubUserConfig(`[core]\n\thooksPath = ${shared}\n`);
  const { repository } = createPusher();
  await runHook(repository.root);
  expect(repository.git('config', 'contractbox.prePush')).toBe('true');
  await runHook(repository.root, { remove: true });
  const script = readFileSync(path.join(shared, 'pre-push'), 'utf8');
  writeFiles(shared, { 'pre-push': script.replace(/^exec .*/m, 'exit 1') });
  const push = (branch: string) => repository.git('-c', `core.hooksPath=${shared}`, 'push', 'origin', `main:${branch}`);
  push('one');
  repository.git('config', 'contractbox.prePush', 'true');
  expect(() => push('two')).toThrow('failed to push');

  repository.git('config', 'core.hooksPath', 'my hooks');
  expect(await runHook(repository.root)).toContain(repository.path('my hooks/pre-push'));
  repository.git('config', 'core.hooksPath', 'a');
  await expect(runHook(repository.root)).rejects.toThrow('is not a folder');
});

test('the script starts us from any path, also after Node has moved, and says so if we have gone', async () => {
  const { starter, push } = createPusher();
  await expect(push(scriptOf({ ...starter, entry: '/gone' }, false))).rejects.toThrow('no longer at /gone');
  expect(await push(scriptOf({ ...starter, node: '/moved' }, false))).toMatch(
    /^hook,--run,origin,--base=\$\(a b\)refs/,
  );
});

test('the line for another hook leaves that hook its input', async () => {
  const { repository, starter, push } = createPusher();
  const called = await push(`#!/bin/sh\n${lineForOtherHook(starter)}\ncat >theirs\n`);
  const theirs = readFileSync(repository.path('theirs'), 'utf8');
  expect(theirs).toContain('refs/heads/main');
  expect(called.endsWith(theirs)).toBe(true);
});

test('a clone of the toolkit is started by its script', () => {
  expect(starterOf('npx zx scripts/contract.mjs', [], 'win32').entry).toMatch(/^[^\\]+\/scripts\/contract\.mjs$/);
});

test('each tip is checked once; deletions, notes and tags of pushed commits are not', async () => {
  const { repository } = createPusher();
  const old = repository.git('rev-parse', 'HEAD');
  repository.git('push', '--quiet', 'origin', 'main');
  const [first, second] = [repository.commit(), repository.commit()];
  repository.git('tag', '--annotate', '--message=2', 'v2');
  const none = '0'.repeat(40);
  const input = [
    `HEAD@{1 day ago} ${first} refs/heads/功能 ${none}`,
    `refs/heads/b ${first} refs/heads/b ${old}`,
    `(delete) ${none} refs/heads/gone ${old}`,
    `refs/notes/commits ${old} refs/notes/commits ${none}`,
    `refs/tags/v1 ${old} refs/tags/v1 ${none}`,
    `refs/tags/key ${repository.git('rev-parse', 'HEAD:a')} refs/tags/key ${none}`,
    `refs/tags/v2 ${repository.git('rev-parse', 'v2')} refs/tags/v2 ${none}`,
  ];
  expect(await listPushed({ ...createContext(), folder: repository.root }, 'origin', input.join('\n'))).toEqual([
    { commit: first, name: '功能' },
    { commit: second, name: 'v2' },
  ]);
});

import { once } from 'node:events';
import { existsSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contract, printed } from '../support/cli.ts';
import { createProject } from '../support/project.ts';
import type { TestRepository } from '../support/repository.ts';

const shell = ({ root }: TestRepository, script: string, ...flags: string[]) => {
  const running = contract(['shell', ...flags, 'unit', 'bash', '-ec', script], { cwd: root });
  onTestFinished(() => void running.kill());
  return running;
};
const read = (project: TestRepository, file: string) => readFileSync(project.path(file), 'latin1');
const patchesIn = (output: string) =>
  [...output.matchAll(/\/[^'\n]*\/shell-\w+\.patch/g)].map(([found]) => found.replace(/.* apply /, ''));

test('--write-back applies each kind of change, with the line endings of the checkout', async () => {
  const project = createProject({
    'edited.txt': 'a\nb\n',
    'gone.txt': 'x',
    'run.sh': 'true',
    link: 'a file',
    '.gitignore': '*.tmp\n',
  });
  project.git('config', 'core.autocrlf', 'true');
  project.remove('edited.txt').git('checkout', 'edited.txt');
  const index = read(project, '.git/index');
  const script = `sed -i s/b/c/ edited.txt; rm gone.txt; chmod +x run.sh; ln -sf run.sh link; touch ignored.tmp; python -c 'import test_unit'
    mkdir migrations; printf '\\0\\377' >'migrations/0002 迁移.bin'; git -c user.name=A -c user.email=a@example.com commit -qam Hidden; exit 3`;
  const { exitCode, stderr } = await shell(project, script, '--write-back');

  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Applied 5 files')]);
  expect([read(project, 'edited.txt'), read(project, 'migrations/0002 迁移.bin')]).toEqual(['a\r\nc\r\n', '\0\xff']);
  expect([readlinkSync(project.path('link')), statSync(project.path('run.sh')).mode & 0o100]).toEqual([
    'run.sh',
    0o100,
  ]);
  expect(['gone.txt', 'ignored.tmp', '__pycache__'].filter((file) => existsSync(project.path(file)))).toEqual([]);
  expect([read(project, '.git/index') === index, patchesIn(stderr)]).toEqual([true, []]);
});

test('without it, and after Ctrl-C, the changes are a patch that Git applies', async () => {
  const project = createProject();
  const running = shell(project, 'echo upgrade >0002.py; echo made; sleep 600');
  await printed(running, /^made$/m);
  running.kill('SIGINT');
  const { exitCode, stderr } = await running;

  expect([exitCode, project.git('status', '--porcelain')]).toEqual([130, '']);
  project.git('apply', ...patchesIn(stderr));
  expect(read(project, '0002.py')).toBe('upgrade\n');
});

test('a file that the host changed too is never overwritten, and neither version is lost', async () => {
  const project = createProject({ 'both.txt': 'first\n', '.gitignore': 'secret.env\n' }).write({
    'secret.env': 'mine',
  });
  const script =
    'echo shell >both.txt; echo own >own.txt; : >.gitignore; echo shell >secret.env; echo waiting; until grep -q host both.txt; do sleep 0.05; done';
  const running = shell(project, script, '--write-back');
  await printed(running, /^waiting$/m);
  project.write({ 'both.txt': 'host\n' });
  const { exitCode, stderr } = await running;

  expect([exitCode, ...['both.txt', 'own.txt', 'secret.env'].map((file) => read(project, file))]).toEqual([
    0,
    'host\n',
    'own\n',
    'mine',
  ]);
  expect(patchesIn(stderr).map((file) => readFileSync(file, 'utf8'))).toEqual([
    expect.stringMatching(/both.txt.*\+shell/s),
    expect.stringMatching(/secret.env.*\+shell/s),
  ]);
});

test.each(['.git/hooks/pre-commit', '../outside'])('a patch for %s is refused', async (file) => {
  const project = createProject();
  const patch = `diff --git a/${file} b/${file}\nnew file mode 100755\n--- /dev/null\n+++ b/${file}\n@@ -0,0 +1 @@\n+true\n`;
  project.write({ 'forged.patch': patch });
  // The tests' user owns the first folders of PATH, so the checkout can answer for Git.
  const script = `printf '#!/bin/sh\\n[ "$1" != diff-index ] || cat /workspace/forged.patch\\n' >/opt/venv/bin/git; chmod +x /opt/venv/bin/git`;
  const { exitCode, stderr } = await shell(project, script, '--write-back');

  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Nothing was applied')]);
  expect(existsSync(path.join(project.root, file))).toBe(false);
});

test("--publish reaches a server that listens only on the container's localhost", async () => {
  const taken = net.createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const { port } = taken.address() as net.AddressInfo;
  const project = createProject({ 'large.txt': 'x'.repeat(3_000_000) });
  const serve = () => shell(project, 'python -u -m http.server --bind 127.0.0.1 8000', '--publish', `${port}:8000`);
  expect(await serve()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--publish OTHER:8000') });
  await once(taken.close(), 'close');

  await printed(serve(), 'Serving HTTP');
  const bodies = await Promise.all(
    ['large.txt', 'test_unit.py'].map(async (file) => (await fetch(`http://127.0.0.1:${port}/${file}`)).text()),
  );
  expect(bodies.map(({ length }) => length)).toEqual([3_000_000, read(project, 'test_unit.py').length]);
});

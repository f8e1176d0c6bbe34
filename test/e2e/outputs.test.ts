import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { KEPT_BYTES } from '../../src/artifacts/filters.ts';
import { CONTRACT_BIN, contract, runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const filesBelow = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(path.join(folder, name)).isFile(),
  );

test('a value of --env is in no output, log, report or summary', async () => {
  const project = createProject({
    'contracts.toml': configOf('setup = ["echo $TOKEN"]\nargs = ["--showlocals"]\nartifacts = ["made.log"]'),
    'test_token.py': `
import os, pathlib, pytest

@pytest.mark.parametrize("token", [os.environ["TOKEN"]])
def test_token(token):
    print(token)
    pathlib.Path("made.log").write_text(token)
    assert token == "other"
`,
  });
  const out = temporaryFolder();
  const env = {
    TOKEN: 'sesame<&>0123456789-0123456789-0123456789-ending',
    GITHUB_ACTIONS: 'true',
    GITHUB_STEP_SUMMARY: path.join(out, 'summary.md'),
  };
  const { exitCode, all } = await contract(['unit', '--json', '--env', 'TOKEN', '--artifacts', out], {
    cwd: project.root,
    env,
  });

  expect([exitCode, all]).toEqual([1, expect.stringContaining('***')]);
  expect(filesBelow(out)).toEqual(
    expect.arrayContaining(['summary.md', 'receipt.json', 'unit/junit.xml', 'unit/setup.log', 'unit/files/made.log']),
  );
  const texts = [['output', all], ...filesBelow(out).map((name) => [name, readFileSync(path.join(out, name), 'utf8')])];
  expect(texts.filter(([, text = '']) => /sesame|-ending/.test(text))).toEqual([]);
});

test('a test that prints in a loop leaves the start and the end of its output', async () => {
  const project = createProject({
    'contracts.toml': configOf('args = ["-s"]'),
    'test_loud.py':
      'def test_loud():\n    print("first")\n    for _ in range(40):\n        print("x" * 1_000_000)\n    assert not print("last")\n',
  });
  const { suite, log } = await runIn(project.root, ['unit']);
  const kept = readFileSync(path.join(suite.artifacts, 'output.log'), 'utf8');

  expect(suite.verdict).toBe('passed');
  expect(kept.replace(/x{100,}\n?/g, '')).toMatch(/first\n.*bytes are left out.*last\n.*1 passed/s);
  expect(Math.max(kept.length, log.length)).toBeLessThan(2 * KEPT_BYTES + 10_000);
});

test("a second run into one --artifacts folder keeps none of the first's files, and all of yours", async () => {
  const project = createProject({
    'contracts.toml': configOf('setup = ["touch $NAME.txt"]\nartifacts = ["made-*"]\n[suites.other]\nrun = ["true"]'),
  });
  const out = temporaryFolder();
  await runIn(project.root, ['all', '--artifacts', out, '--env', 'NAME=made-1']);
  expect(['unit/files/made-1.txt', 'other/output.log'].map((name) => existsSync(path.join(out, name)))).toEqual([
    true,
    true,
  ]);
  writeFiles(out, { 'mine.txt': '', 'unit/files/mine.txt': '' });

  await runIn(project.root, ['unit', '--artifacts', out, '--env', 'NAME=made-2']);
  expect(readdirSync(out).sort()).toEqual(['mine.txt', 'receipt.json', 'unit']);
  expect(readdirSync(path.join(out, 'unit/files')).sort()).toEqual(['made-2.txt', 'mine.txt']);
});

test('--json to a full disk is not green', async () => {
  const { root } = createProject();
  const { exitCode, stderr } = await execa(
    'sh',
    ['-c', '"$@" >/dev/full', 'sh', process.execPath, CONTRACT_BIN, 'unit', '--json'],
    { cwd: root, reject: false },
  );
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('cannot write the output')]);
});

test('a read-only checkout is told of --artifacts, and passes with it', async () => {
  const { root } = createProject();
  const readOnly = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && cd "$0" && exec "$@"';
  const unshare = ['--mount', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), 'sh', '-c', readOnly, root];
  const run = (...flags: string[]) =>
    execa('unshare', [...unshare, process.execPath, CONTRACT_BIN, 'unit', ...flags], { all: true, reject: false });

  expect(await run()).toMatchObject({ exitCode: 2, all: expect.stringContaining('--artifacts DIR') });
  expect(await run('--artifacts', temporaryFolder())).toMatchObject({ exitCode: 0 });
});

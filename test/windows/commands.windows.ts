import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { contract, printed, runIn } from '../support/cli.ts';
import { containersOf } from '../support/containers.ts';
import { configOf, createProject } from '../support/project.ts';
import { createRepository, type Files, temporaryFolder } from '../support/repository.ts';
import { serveByGitProtocol } from './git-server.ts';

const ROOT = path.join(`${process.env.TEST_PROJECTS_FOLDER}`, '我的 项目 (1) & more');
const projectWith = (files: Files = {}) => createProject(files, ROOT);
const testOf = (body: string) => ({ 'test_unit.py': `import os, pathlib, time\ndef test_unit():\n    ${body}\n` });
const workflowOf = (command: string) => ({
  '.github/workflows/ci.yml': `on: pull_request\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v5\n      - run: ${command}\n`,
});

// Under Wine a hidden console has no title, on which Node aborts.
const start = execa({ windowsHide: false });

async function expectPass(folder: string, env?: NodeJS.ProcessEnv) {
  const outcome = await runIn(folder, ['unit'], env);
  expect(outcome.exitCode, outcome.log).toBe(0);
  return outcome;
}

beforeAll(() => {
  expect(process.platform, 'these tests need Node for Windows').toBe('win32');
});

test('a CRLF checkout with spaces and Chinese in its paths is tested as Git would commit it', async () => {
  const project = projectWith({
    'contracts.toml': configOf('artifacts = ["结果/*"]'),
    ...testOf(
      'assert pathlib.Path("数据 一/文件.txt").read_bytes() == "你好\\n".encode(); os.mkdir("结果"); open("结果/a:b.txt", "w")',
    ),
  });
  project.git('config', 'core.autocrlf', 'true');
  project.write({ '数据 一/文件.txt': '你好\r\n' });
  const { receipt } = await expectPass(ROOT);
  expect(readFileSync(path.join(`${receipt.artifacts}`, 'unit', 'files', '结果', 'a_b.txt'), 'utf8')).toBe('');
  project.write({ '数据 一/文件.txt': '再见\r\n' });
  expect((await runIn(ROOT, ['unit'])).exitCode).toBe(1);
});

test('every spelling of the folder is one project', async () => {
  projectWith();
  await expectPass(ROOT);
  for (const folder of [ROOT.replace(/^./, (drive) => drive.toLowerCase()), ROOT.toUpperCase()])
    expect((await expectPass(folder)).receipt.phases).toEqual([]);
});

test('paths of over 260 characters go in and come back', async () => {
  const name = `${'a-long-folder-name/'.repeat(16)}file.txt`;
  const project = projectWith({
    'contracts.toml': configOf('artifacts = ["**/file.txt"]'),
    ...testOf(`assert pathlib.Path("${name}").read_text() == "far"`),
  });
  const commit = project.stage(name, '100644', 'far').commitIndex();
  // Not every Git can check it out for the tests that follow.
  project.git('reset', '--quiet', 'HEAD~');
  const { exitCode, receipt, log } = await runIn(ROOT, ['unit', '--ref', commit]);
  expect(exitCode, log).toBe(0);
  expect(readFileSync(path.join(`${receipt.artifacts}`, 'unit', 'files', name), 'utf8')).toBe('far');
});

test('a file whose path has over 260 characters is tested, or named in an error', async () => {
  const name = `${'a-long-folder-name/'.repeat(16)}test_far.py`;
  projectWith().write({ [name]: 'def test_far():\n    assert False\n' });
  const { exitCode, log } = await runIn(ROOT, ['unit']);
  expect(exitCode, log).not.toBe(0);
  expect(log).toContain('a-long-folder-name');
});

test("a checkout's programs are not run", async () => {
  const programs = ['git', 'ssh', 'go', 'docker-credential-mine'].map((name) => [
    `${name}.cmd`,
    '@echo planted>"%~dp0ran"\r\n',
  ]);
  const project = projectWith().write(Object.fromEntries(programs));
  await expectPass(ROOT);
  expect(existsSync(project.path('ran'))).toBe(false);
});

test('a killed client leaves no container', async () => {
  projectWith({
    'contracts.toml': configOf('args = ["-s"]\nservices = ["db"]\n[services.db]\npostgres = "16"'),
    ...testOf('print("began", flush=True); time.sleep(600)'),
  });
  const run = contract(['unit', '--verbose'], { cwd: ROOT });
  await printed(run, 'began');
  await expect.poll(() => containersOf(run.pid), { timeout: 30_000 }).toEqual(['running', 'running']);
  run.kill('SIGKILL');
  await expect.poll(() => containersOf(run.pid), { timeout: 60_000 }).toEqual([]);
});

test('watch runs again after an edit in a new folder', async () => {
  const project = projectWith(testOf('assert not os.path.exists("新/deep/file")'));
  const run = contract(['watch', 'unit'], { cwd: ROOT });
  onTestFinished(async () => void (run.kill() && (await run)));
  expect(await printed(run, 'Watching for changes')).toContain('unit passed');
  const next = printed(run, 'unit failed');
  project.write({ '新/deep/file': '' });
  await next;
});

test('pin moves a source', async () => {
  const source = createRepository({ 'rule.txt': 'one' });
  const files = { 'rule.txt': createHash('sha256').update('one').digest('hex') };
  const project = projectWith({
    'contracts.toml': configOf('env = { TOOLS = "${sources.tools}" }\n[sources.tools]\nlock = "tools.json"'),
    'tools.json': JSON.stringify({ repository: 'acme/tools', revision: source.git('rev-parse', 'HEAD'), files }),
    ...testOf('assert pathlib.Path(os.environ["TOOLS"], "rule.txt").read_text() == "two"'),
  });
  const revision = source.commit({ 'rule.txt': 'two' });
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${await serveByGitProtocol(source.root)}.insteadOf`,
    GIT_CONFIG_VALUE_0: 'https://github.com/acme/tools.git',
  };
  const { exitCode, all } = await contract(['pin', 'tools', 'main'], { cwd: ROOT, env });
  expect(exitCode, all).toBe(0);
  expect(JSON.parse(readFileSync(project.path('tools.json'), 'utf8'))).toMatchObject({ revision });
});

test('doctor finds nothing wrong', async () => {
  projectWith();
  const { exitCode, all } = await contract(['doctor'], { cwd: ROOT });
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/pypi +a container reaches/);
});

test('check runs a job on the merge with its base', async () => {
  const project = projectWith(workflowOf('test -f ours && test -f theirs'));
  const fork = project.git('rev-parse', 'HEAD');
  const base = project.commit({ theirs: '' });
  project.git('reset', '--quiet', '--hard', fork);
  project.write({ ours: '' });
  const { exitCode, log } = await runIn(ROOT, ['check', '--base', base]);
  expect(exitCode, log).toBe(0);
  expect((await runIn(ROOT, ['check', '--base', base, '--no-merge'])).exitCode).toBe(1);
});

test('the hook stops the push of a red commit, and lets a green one through', async () => {
  const project = projectWith(workflowOf('test -f fixed'));
  const remote = createRepository({}, temporaryFolder(), '--bare');
  const push = () => start('git', ['push', remote.root, 'main'], { cwd: ROOT });
  expect((await contract(['hook'], { cwd: ROOT })).exitCode).toBe(0);
  await expect(push()).rejects.toThrow('would fail in CI');
  expect(remote.git('for-each-ref')).toBe('');
  const fixed = project.commit({ fixed: '' });
  await push();
  expect(remote.git('rev-parse', 'main')).toBe(fixed);
  expect((await contract(['hook', '--remove'], { cwd: ROOT })).exitCode).toBe(0);
});

test('the installed contract.cmd passes on arguments and the exit status', async () => {
  const prefix = temporaryFolder();
  await start('npm', ['pack', '--pack-destination', prefix], { cwd: toolkitRoot });
  const { version } = JSON.parse(readFileSync(path.join(toolkitRoot, 'package.json'), 'utf8'));
  await start('npm', ['install', '--global', '--prefix', prefix, `./contractbox-${version}.tgz`], { cwd: prefix });
  projectWith(testOf('assert os.environ["WORD"] == "a b"'));
  const run = (word: string) =>
    start(path.join(prefix, 'contract.cmd'), ['unit', '--env', `WORD=${word}`], {
      cwd: ROOT,
      reject: false,
      all: true,
    });
  const { exitCode, all } = await run('a b');
  expect(exitCode, all).toBe(0);
  expect((await run('c')).exitCode).toBe(1);
});

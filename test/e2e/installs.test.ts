import { readFileSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contract, runIn } from '../support/cli.ts';
import { configOf, createProject, REQUIREMENTS } from '../support/project.ts';
import { type Files, temporaryFolder } from '../support/repository.ts';

const installsOf = ({ receipt }: Awaited<ReturnType<typeof runIn>>) =>
  receipt.phases.map(({ title }) => title.replace(/ \(.*/, '')).filter((title) => title.startsWith('install'));

const flitProject = (name: string, more = '') => `
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
[project]
name = "${name}"
description = "For a test"
dynamic = ["version"]
requires-python = ">=3.12"
${more}`;

const manifest = (six: string) =>
  flitProject(
    'shop',
    `dependencies = ["member", "copied", "six==${six}"]
[project.optional-dependencies]
colour = ["colorama"]
[dependency-groups]
dev = ["pytest"]
docs = ["mdurl"]
[tool.uv.workspace]
members = ["member"]
[tool.uv.sources]
member = { workspace = true }
copied = { path = "copied", editable = false }`,
  );

const UV_PROJECT: Files = {
  'pyproject.toml': manifest('1.16.0'),
  'src/shop/__init__.py': '__version__ = "1.0"\n',
  'src/shop/prices.py': 'PRICE = 1\n',
  'member/pyproject.toml': flitProject('member'),
  'member/member/__init__.py': '__version__ = "1.0"\n',
  'copied/pyproject.toml': flitProject('copied'),
  'copied/copied/__init__.py': '__version__ = "1.0"\n',
  'copied/copied/rates.py': 'RATE = 1\n',
  'tests/test_report.py': `
from importlib import metadata, util
import copied.rates, member, shop.prices

def test_report():
    optional = [name for name in ("colorama", "mdurl") if util.find_spec(name)]
    print(f"\\nreport: price={shop.prices.PRICE} rate={copied.rates.RATE} shop={metadata.version('shop')} six={metadata.version('six')} {optional}")
    assert member.__version__ == "1.0"
`,
};

test('uv.lock is installed as CI would, and again exactly when something that the install read has changed', async () => {
  const uvConfig = (suite = '') => configOf(`args = ["-s"]\n${suite}`, '[python]\nversion = "3.12"');
  // The lock names its index's host, so it is made now, by the uv of another environment.
  const locker = createProject(UV_PROJECT);
  const lockOf = async () => {
    const script = 'uv lock --quiet && cat uv.lock';
    const { stdout, exitCode, stderr } = await contract(['shell', 'unit', 'sh', '-c', script], { cwd: locker.root });
    expect(exitCode, stderr).toBe(0);
    return `${stdout}\n`;
  };
  const firstLock = await lockOf();
  const project = createProject(
    { ...UV_PROJECT, 'contracts.toml': uvConfig(), 'uv.lock': firstLock },
    temporaryFolder(),
  );
  const runAfter = async (edits: Files) => {
    const outcome = await runIn(project.write(edits).root, ['unit']);
    return { installs: installsOf(outcome), report: /report: (.*)/.exec(outcome.log)?.[1] ?? outcome.log };
  };
  const both = ['install uv.lock', 'install the project'];

  expect(await runAfter({})).toEqual({ installs: both, report: 'price=1 rate=1 shop=1.0 six=1.16.0 []' });
  expect(await runAfter({ 'src/shop/prices.py': 'PRICE = 2\n', 'tests/helper.py': '' })).toEqual({
    installs: [],
    report: 'price=2 rate=1 shop=1.0 six=1.16.0 []',
  });
  expect(
    await runAfter({ 'src/shop/__init__.py': '__version__ = "1.1"\n', 'copied/copied/rates.py': 'RATE = 2\n' }),
  ).toEqual({
    installs: ['install the project'],
    report: 'price=2 rate=2 shop=1.1 six=1.16.0 []',
  });

  expect((await runAfter({ 'pyproject.toml': manifest('1.17.0') })).report).toContain('Update it with: uv lock');
  expect((await runAfter({ 'contracts.toml': uvConfig('python = { locked = false }') })).report).toContain(
    'six=1.16.0',
  );

  locker.write({ 'pyproject.toml': manifest('1.17.0') });
  const newLock = await lockOf();
  expect((await runAfter({ 'contracts.toml': uvConfig(), 'uv.lock': newLock })).report).toContain('six=1.17.0 []');
  const wrongHashes = firstLock.replace(/(?<=\/six-1.*sha256:)[0-9a-f]{8}/g, '00000000');
  expect((await runAfter({ 'uv.lock': wrongHashes })).report).toMatch(/hash mismatch/i);

  const selected = uvConfig('extras = ["colour"]\npython = { groups = ["dev", "docs"] }');
  expect((await runAfter({ 'contracts.toml': selected, 'uv.lock': newLock })).report).toContain(
    "['colorama', 'mdurl']",
  );
});

describe('requirements', () => {
  test('a wrong hash fails the install', async () => {
    const project = createProject({ 'requirements.txt': REQUIREMENTS.replace(/(?<=sha256:)[0-9a-f]{8}/g, '00000000') });
    const { exitCode, suite } = await runIn(project.root, ['unit']);
    expect([exitCode, suite.problems[0]?.message]).toEqual([3, expect.stringMatching(/hash mismatch/i)]);
  });

  test('a file past the limit is refused before any install', async () => {
    const { exitCode, suite } = await runIn(createProject({ 'requirements.txt': '#'.repeat(9 * 2 ** 20) }).root, [
      'unit',
    ]);
    expect([exitCode, suite.problems[0]?.message]).toEqual([2, expect.stringMatching(/requirements.txt.*limit/)]);
  });

  test('a file with a BOM and CRLF works, and so does a change to one that it includes', async () => {
    const project = createProject({
      'requirements.txt': '\uFEFF-r more/pins.txt\r\n',
      'more/pins.txt': 'pytest\r\n',
      'test_six.py': 'def test_six():\n    import six\n',
    });
    expect((await runIn(project.root, ['unit'])).suite.problems[0]?.message).toContain("No module named 'six'");
    project.write({ 'more/pins.txt': 'pytest\r\nsix\r\n' });
    expect((await runIn(project.root, ['unit'])).suite.verdict).toBe('passed');
  });
});

test('install commands run again when a file that they read, test for, or name in inputs changes', async () => {
  const install = `["uv pip install --quiet pytest", "pip --version", "[ ! -f extra.txt ] || cp extra.txt ~/found.txt"]`;
  const python = `[python]\nversion = "3.12"\ninstall = ${install}\ninputs = ["stamps"]`;
  const project = createProject({ 'contracts.toml': configOf('', python), 'stamps/a': '1' });
  const installsAfter = async (edits: Files) => installsOf(await runIn(project.write(edits).root, ['unit'])).length;

  expect(await installsAfter({})).toBe(1);
  expect(await installsAfter({ 'test_unit.py': 'def test_other():\n    assert True is not False\n' })).toBe(0);
  expect(await installsAfter({ 'extra.txt': 'first' })).toBe(1);
  expect(await installsAfter({ 'stamps/a': '2' })).toBe(1);
  expect((await contract(['shell', 'unit', 'sh', '-c', 'cat ~/found.txt'], { cwd: project.root })).stdout).toBe(
    'first',
  );
});

test('two cold runs at once are both right, and install once', async () => {
  const python = '[python]\nversion = "3.12"\ninstall = ["uv pip install pytest", "echo the install ran"]';
  const project = createProject({ 'contracts.toml': configOf('', python) }, temporaryFolder());
  const runs = await Promise.all([1, 2].map(() => runIn(project.root, ['unit', '--verbose'])));

  expect(runs.map(({ suite }) => suite.verdict)).toEqual(['passed', 'passed']);
  expect(runs.filter(({ log }) => /\] the install ran/.test(log))).toHaveLength(1);
});

test('cached bytecode hides neither an edit nor a warning that CI would raise', async () => {
  const project = createProject(
    { 'test_code.py': 'import lib\ndef test_code():\n    assert lib.VALUE == 1\n', 'lib.py': 'VALUE = 1\n' },
    temporaryFolder(),
  );
  project.commit({ 'test_warns.py': 'def test_warns():\n    assert "\\d" != "d"\n' });
  expect((await runIn(project.root, ['unit'])).suite.verdict).toBe('passed');
  expect((await runIn(project.root, ['unit', '--', '-W', 'error'])).suite.problems[0]?.code).toBe('collection');

  const { atime, mtime } = statSync(project.path('lib.py'));
  utimesSync(project.write({ 'lib.py': 'VALUE = 2\n' }).path('lib.py'), atime, mtime);
  expect((await runIn(project.root, ['unit'])).suite.problems[0]?.message).toContain('assert 2 == 1');
});

test('a lock pins the toolchains: other bytes fail, and so does a suite that it does not cover', async () => {
  const project = createProject();
  expect((await contract(['lock'], { cwd: project.root })).exitCode).toBe(0);
  const lock = readFileSync(project.path('contracts.lock'), 'utf8');
  expect(lock).toMatch(/\/python-3\.12\.\d+-\w+\.conda" = "[0-9a-f]{64}"/);
  expect(lock).not.toContain('://');

  project.write({ 'contracts.lock': lock.replace(/(?<=\/libffi-.* = ")[0-9a-f]{8}/, '00000000') });
  const tampered = await runIn(project.root, ['unit']);
  expect([tampered.exitCode, tampered.suite.problems[0]?.message]).toEqual([3, expect.stringMatching(/libffi/)]);

  project.write({ 'contracts.lock': lock, 'contracts.toml': configOf('python = { version = "3.11" }') });
  expect(await runIn(project.root, ['unit'])).toMatchObject({
    exitCode: 2,
    suite: { problems: [{ code: 'stale-lock' }] },
  });
});

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { contract, runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';

const MARKED = `
import pytest

@pytest.mark.store
@pytest.mark.contract("round_trip")
def test_round_trip():
    assert int("7") == 7

def test_unmarked():
    raise AssertionError("an unmarked sibling ran")
`;
const STORE = '[suites.store]\ncontracts = ["round_trip"]';

describe('a green run', () => {
  test('prints one document, keeps it as the receipt, and builds nothing the second time', async () => {
    const project = createProject({ 'contracts.toml': configOf(STORE), 'test_store.py': MARKED });
    await runIn(project.root, ['store']);
    const { exitCode, receipt, suite, log } = await runIn(project.root, ['store']);

    expect(exitCode).toBe(0);
    expect(receipt).toMatchObject({ verdict: 'passed', phases: [], tree: project.git('rev-parse', 'HEAD^{tree}') });
    expect(suite).toMatchObject({
      name: 'store',
      cases: [{ id: 'test_store.py::test_round_trip', outcome: 'passed', contracts: ['round_trip'] }],
      problems: [],
      differences: [],
      versions: { python: expect.stringMatching(/^3\.12\./) },
      images: { tests: expect.stringMatching(/^sha256:/) },
    });
    expect(JSON.parse(readFileSync(path.join(receipt.artifacts, 'receipt.json'), 'utf8'))).toEqual(receipt);
    expect(readFileSync(path.join(suite.artifacts, 'junit.xml'), 'utf8')).toContain('test_round_trip');
    expect(log).toContain('1 of 1 obligations met');
    expect(log).not.toContain('Warning');
    expect(log.split('\n').at(-1)).toContain(`store passed in ${path.basename(project.root)}`);
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('names each way in which it differs from CI, but no value of a variable', async () => {
    const project = createProject({
      'test_env.py': 'import os\ndef test_env():\n    assert len(os.environ["TOKEN"]) == 9\n',
    });
    project.write({ 'draft.txt': 'not committed' });
    const { receipt, suite } = await runIn(project.root, ['unit', '--env', 'TOKEN', '--', '-v'], {
      TOKEN: 'sesame-42',
    });

    expect(suite.verdict).toBe('passed');
    expect(suite.differences).toEqual(['--env TOKEN', 'extra arguments: -v', '1 untracked file: draft.txt']);
    expect(JSON.stringify(receipt)).not.toContain('sesame-42');
  });

  test('--collect-only checks the selection and claims no execution', async () => {
    const project = createProject({ 'contracts.toml': configOf(STORE), 'test_store.py': MARKED });
    expect(await runIn(project.root, ['store', '--collect-only'])).toMatchObject({
      exitCode: 0,
      receipt: { verdict: 'collected' },
    });
    project.write({ 'test_store.py': MARKED.replace('"round_trip"', '"other"') });
    expect(await runIn(project.root, ['store', '--collect-only'])).toMatchObject({
      exitCode: 1,
      receipt: { verdict: 'failed' },
    });
  });

  test("--ref tests a commit, with that commit's configuration", async () => {
    const project = createProject();
    project.write({ 'test_unit.py': 'def test_broken():\n    assert False\n', 'contracts.toml': 'not = toml =' });
    expect((await runIn(project.root, ['unit', '--ref', 'HEAD'])).suite.verdict).toBe('passed');
  });
});

describe('a red run', () => {
  test('exits 1 for a skip that pytest is content with, and prints the command that repeats it', async () => {
    const project = createProject({
      'test_skip.py': 'import pytest\ndef test_skip():\n    pytest.skip("no server")\n',
    });
    const { exitCode, suite, log } = await runIn(project.root, ['unit']);

    expect(exitCode).toBe(1);
    expect(suite.problems).toMatchObject([{ code: 'skipped', message: expect.stringContaining('no server') }]);
    expect(log).toContain(`contract run unit --project '${project.root}'`);
  });

  test('names a timeout, and still brings back the artifacts', async () => {
    const project = createProject({
      'contracts.toml': configOf('timeout = "3s"\nartifacts = ["${tmp}/*.log"]\nenv = { OUT = "${tmp}" }'),
      'test_slow.py':
        'import os, pathlib, time\ndef test_slow():\n    pathlib.Path(os.environ["OUT"], "a.log").write_text("began")\n    time.sleep(600)\n',
    });
    const { exitCode, suite } = await runIn(project.root, ['unit']);

    expect(exitCode).toBe(1);
    expect(suite.problems[0]).toMatchObject({ code: 'timeout', message: 'the suite timed out after 3s' });
    expect(readFileSync(path.join(suite.artifacts, 'files', 'a.log'), 'utf8')).toBe('began');
  });

  test('names an out-of-memory kill, and still brings back the artifacts', async () => {
    const project = createProject({
      'contracts.toml': configOf('memory = "200MB"\nartifacts = ["*.log"]'),
      'test_big.py':
        'import pathlib\ndef test_big():\n    pathlib.Path("a.log").write_text("began")\n    assert b"x" * 2**30\n',
    });
    const { exitCode, suite } = await runIn(project.root, ['unit']);

    expect(exitCode).toBe(1);
    expect(suite.problems[0]?.code).toBe('out-of-memory');
    expect(existsSync(path.join(suite.artifacts, 'files', 'a.log'))).toBe(true);
  });

  test('is annotated and summarised in GitHub Actions', async () => {
    const project = createProject({ 'test_sum.py': 'def test_sum():\n    assert 1 + 1 == 3\n' });
    const summary = path.join(temporaryFolder(), 'summary.md');
    const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: project.root };
    const { stdout } = await contract(['unit'], { cwd: project.root, env });

    expect(stdout).toMatch(/^::error title=unit failed,file=test_sum.py,line=\d+::.*test_sum/m);
    expect(readFileSync(summary, 'utf8')).toContain('| unit | failed | 0 of 1 case passed |');
  });
});

test('several suites run side by side, keep their output apart, and exit with the highest status', async () => {
  const project = createProject({
    'contracts.toml': configOf(`paths = ["test_store.py"]\n${STORE}\n[suites.broken]\nsetup = ["exit 7"]`),
    'test_store.py': MARKED,
  });
  const { exitCode, receipt, log } = await runIn(project.root, ['all', '--jobs', '3']);

  expect(receipt.suites.map(({ name, verdict }) => [name, verdict])).toEqual([
    ['unit', 'failed'],
    ['store', 'passed'],
    ['broken', 'error'],
  ]);
  expect([exitCode, receipt.verdict]).toEqual([3, 'error']);
  expect(log.split('── ').find((part) => part.startsWith('store'))).toMatch(/1 passed, 1 deselected/);
  expect(log).toContain('the setup command "exit 7" failed with exit status 7');
});

test('output arrives whole, with characters that span chunks', async () => {
  const project = createProject({ 'test_loud.py': 'def test_loud():\n    print("测试" * 300_000)\n' });
  const { stdout } = await contract(['unit', '--', '-s'], { cwd: project.root });
  expect(stdout).toContain('测试'.repeat(300_000));
});

test('the matrix of `list --json` feeds one run for each suite and version', async () => {
  const project = createProject();
  await runIn(project.root, ['unit']);
  project.commit({ 'contracts.toml': configOf('[suites.wide]\npython = { version = ["3.12", "3.9"] }') });
  const { suites, matrix } = JSON.parse((await contract(['list', '--json'], { cwd: project.root })).stdout);

  expect(suites).toMatchObject([
    { name: 'unit', warm: true },
    { name: 'wide', warm: false },
  ]);
  expect(matrix.include).toEqual([
    { suite: 'unit', python: '3.12' },
    { suite: 'wide', python: '3.12' },
    { suite: 'wide', python: '3.9' },
  ]);
  const [{ suite, python }] = matrix.include;
  expect((await runIn(project.root, ['run', suite, '--python', python])).suite).toMatchObject({
    verdict: 'passed',
    differences: [],
  });
});

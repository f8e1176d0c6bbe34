import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { contract, printed, runIn } from '../support/cli.ts';
import { configOf, createProject, PASSING_TEST, PYTHON } from '../support/project.ts';
import type { Files } from '../support/repository.ts';

const SKIPPING = 'import pytest\ndef test_skip():\n    pytest.skip("no server")\n';
const proving = (name: string) => `import pytest\n@pytest.mark.contract("${name}")\ndef test_${name}(): pass\n`;

/** A project whose suite `unit` has these keys. */
function projectWith(keys: Record<string, unknown>, files: Files = {}) {
  const lines = Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return createProject({ 'contracts.toml': `${PYTHON}\n[suites.unit]\n${lines.join('\n')}\n`, ...files });
}

async function runWith(keys: Record<string, unknown>, files: Files = {}, ...args: string[]) {
  const outcome = await runIn(projectWith(keys, files).root, ['unit', ...args]);
  const { problems, steps } = outcome.suite;
  return { ...outcome, codes: problems.map(({ code }) => code), statuses: steps.map(({ status }) => status) };
}

test('a skip is red in a pytest that could not be recorded', async () => {
  // A copy of the standard library's module without our lines is what a downloaded Python has.
  const unhook = `mkdir /tmp/plain; sed '/^# Added by contractbox/,$d' /opt/python/lib/python3.12/argparse.py >/tmp/plain/argparse.py`;
  const run = [unhook, 'PYTHONPATH=/tmp/plain pytest -q'];
  expect((await runWith({ run })).exitCode).toBe(0);
  expect(await runWith({ run }, { 'test_skip.py': SKIPPING })).toMatchObject({ exitCode: 1, codes: ['unrecorded'] });
  expect((await runWith({ run, allow_skips: ['*'] }, { 'test_skip.py': SKIPPING })).exitCode).toBe(0);
});

describe('steps', () => {
  test('each shows its name, status and time, and the first failure ends the suite', async () => {
    const keys = { run: ['echo made > a.log', 'false | true', 'touch b.log'], after: ['true'], artifacts: ['*.log'] };
    const { exitCode, suite, statuses, log } = await runWith(keys);

    expect([exitCode, statuses]).toEqual([1, ['passed', 'failed', 'not-run', 'not-run']]);
    expect(suite.problems).toEqual([{ code: 'step-failed', message: '"false | true" failed with exit status 1' }]);
    expect(log).toMatch(/^▶ false \| true\n✗ false \| true {2}failed in \d/m);
    expect(log).toMatch(/1 of 4 steps passed.*\n +✓ echo made > a.log {2}passed in .*\n.*\n +- touch b.log {2}not run/);
    expect(readFileSync(path.join(suite.artifacts, 'files', 'a.log'), 'utf8')).toBe('made\n');
    expect(existsSync(path.join(suite.artifacts, 'files', 'b.log'))).toBe(false);
  });

  test('share one time limit', async () => {
    const { exitCode, suite, statuses } = await runWith({ run: ['sleep 2', 'sleep 3', 'true'], timeout: '4s' });
    expect([exitCode, statuses]).toEqual([1, ['passed', 'failed', 'not-run']]);
    expect(suite.problems).toMatchObject([{ code: 'timeout', message: 'the suite timed out after 4s, in "sleep 3"' }]);
  });

  test('`after` can fail a pytest suite, and the result says why', async () => {
    const { exitCode, codes, log } = await runWith({ marker: false, after: ['exit 3'] });
    expect([exitCode, codes]).toEqual([1, ['step-failed']]);
    expect(log).toContain('1 of 1 case passed, but a step failed');
  });

  test('`after` does not run when the cases were only listed', async () => {
    const { suite, statuses } = await runWith({ marker: false, after: ['exit 3'] }, {}, '--collect-only');
    expect([suite.verdict, statuses]).toEqual(['collected', ['passed', 'not-run']]);
  });

  test.each([['--collect-only'], ['--', '-x']])('a command suite refuses %s', async (...args) => {
    const { exitCode, log } = await runWith({ run: ['true'] }, {}, ...args);
    expect([exitCode, log]).toEqual([2, expect.stringContaining('"unit" runs its own commands')]);
  });

  test('a path outside the repository is a mistake in the configuration', async () => {
    const { exitCode, log } = await runWith({ marker: false, paths: ['../x'] });
    expect([exitCode, log]).toEqual([2, expect.stringContaining('"../x" leaves the repository')]);
  });
});

describe('the pytest runs of a command', () => {
  const files = {
    'test_a.py': proving('a'),
    'test_b.py': proving('b'),
    'test_red.py': 'def test_red():\n    assert 1 == 2\n',
    'test_skip.py': SKIPPING,
  };

  test('select as they like, and meet obligations together, in turn or at once', async () => {
    const run = [
      'pytest --version && pytest --help >/dev/null && pytest --collect-only -q',
      'pytest --strict-markers -k test_a',
      'python -m pytest test_b.py & pytest -m contract --deselect test_b.py; wait',
    ];
    const { suite, log } = await runWith({ run, contracts: ['a', 'b'] }, files);
    expect(suite.verdict, log).toBe('passed');
    expect(suite.cases.map(({ id }) => id).sort()).toEqual([
      'test_a.py::test_a',
      'test_a.py::test_a #2',
      'test_b.py::test_b',
    ]);
  });

  test.each([
    ['pytest test_red.py || true', 'failed'],
    ['env -i /opt/venv/bin/python -I -m pytest test_a.py test_skip.py', 'skipped'],
    ['python -c \'import pytest; pytest.main(["test_a.py"]); pytest.main(["test_skip.py"])\'', 'skipped'],
    ['pytest -k nothing || true', 'nothing-selected'],
    ['pytest --no-such-flag || true', 'no-events'],
    ['pytest --collect-only', 'filtered'],
  ])('%s is red', async (line, code) => {
    const { exitCode, codes } = await runWith({ run: [line] }, files);
    expect([exitCode, codes]).toEqual([1, [code]]);
  });

  test('a suite with obligations is red if none ran', async () => {
    const { exitCode, codes, statuses } = await runWith({ run: ['true'], after: ['true'], contracts: ['a'] });
    expect([exitCode, codes, statuses]).toEqual([1, ['missing-obligation'], ['passed', 'not-run']]);
  });

  test("one that a test starts is that test's business", async () => {
    const nested = `import subprocess, sys
def test_in_process(pytester):
    pytester.makepyfile("def test_inner(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
def test_without_variables():
    assert subprocess.call(f"{sys.executable} -m pytest test_red.py; exit $?", shell=True, env={}) == 1
`;
    const run = ['pytest -p pytester test_nested.py'];
    const { suite, log } = await runWith({ run }, { ...files, 'test_nested.py': nested });
    expect([suite.verdict, suite.cases.length], log).toEqual(['passed', 2]);
  });

  test("are recorded on Debian's Python too, beside a project's sitecustomize, by no package", async () => {
    const run = [
      'PYTHONPATH=hooks python -c "import argparse, sitecustomize; assert sitecustomize.OWN"',
      'if pip list | grep -i contract; then false; fi',
      'PYTHONPATH=hooks:$(echo /opt/venv/lib/python3*/site-packages) /usr/bin/python3 -m pytest test_skip.py',
    ];
    const { codes, statuses } = await runWith({ run }, { ...files, 'hooks/sitecustomize.py': 'OWN = True' });
    expect([codes, statuses]).toEqual([['skipped'], ['passed', 'passed', 'failed']]);
  });
});

test('an interrupted run keeps its cases, and names the one that was running', async () => {
  const slow = 'import time\ndef test_a(): pass\ndef test_b():\n    time.sleep(1); print("began"); time.sleep(600)\n';
  const { root } = createProject({ 'test_slow.py': slow, 'contracts.toml': configOf('args = ["--capture=tee-sys"]') });
  const run = contract(['unit', '--json', '--env', 'PYTHONUNBUFFERED=1'], { cwd: root });
  await printed(run, 'began');
  run.kill('SIGINT');
  const { exitCode, stdout, stderr } = await run;

  expect(exitCode).toBe(130);
  expect(JSON.parse(stdout).suites[0].cases).toMatchObject([{ outcome: 'passed' }, { running: true }]);
  expect(stderr).toContain('test_slow.py::test_b was still running');
});

describe('at work', () => {
  const watch = (root: string, ...args: string[]) => {
    const run = contract(['watch', 'unit', ...args], { cwd: root });
    onTestFinished(() => void run.kill());
    return () => printed(run, 'Watching for changes');
  };

  test('`watch` judges a command suite after each change', async () => {
    const project = projectWith({ run: ['pytest'] }, { 'test_a.py': PASSING_TEST });
    const next = watch(project.root);
    expect(await next()).toContain('unit passed');
    const second = next();
    project.write({ 'test_b.py': SKIPPING });
    expect(await second).toMatch(/test_skip was skipped.*unit failed/s);
  });

  test('a filtered `watch` leaves out `after`', async () => {
    const next = watch(projectWith({ marker: false, after: ['exit 3'] }).root, '--', '-k', 'adds');
    expect(await next()).toMatch(/- exit 3 {2}not run.*unit partial/s);
  });

  test('`shell` enters a command suite without running its commands', async () => {
    const { root } = projectWith({ run: ['touch ran'] });
    const { exitCode, all } = await contract(['shell', 'unit', '--', 'sh', '-c', 'test ! -e ran && pytest'], {
      cwd: root,
    });
    expect([exitCode, all]).toEqual([0, expect.stringContaining('1 passed')]);
  });
});

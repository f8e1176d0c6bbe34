import { beforeAll, expect, test } from 'vitest';
import { runIn } from '../support/cli.ts';
import { createProject } from '../support/project.ts';

const TESTS = `import sys, pytest
def test_pass(): pass
def test_skip(): pytest.skip("in " + sys.prefix)
`;

/** Each starts pytest in its own way. Where it makes an environment, the skip's reason names that. */
const LAUNCHERS = {
  tox: ['tox -e py', 'in /workspace/.tox/py'],
  nox: ['nox', 'in /workspace/.nox/tests'],
  hatch: ['hatch run pytest', expect.stringContaining('/hatch/env/')],
  poetry: ['poetry run pytest', 'in /opt/venv'],
  make: ['make test', 'in /opt/venv'],
};

const FILES = {
  'contracts.toml': `[python]
version = "3.12"
requirements = "requirements.txt"
apt = ["make"]
${Object.entries(LAUNCHERS)
  .map(([name, [line]]) => `[suites.${name}]\nrun = ["${line}"]\n`)
  .join('')}`,
  'requirements.txt':
    'hatch==1.18.2\nnox==2026.10.20\npoetry==2.5.1\npytest==9.2.0\npytest-xdist==3.9.0\ntox==4.67.13\n',
  'test_it.py': TESTS,
  'tox.ini': '[testenv]\nskip_install = true\ndeps = pytest\ncommands = pytest\n',
  'noxfile.py':
    'import nox\n@nox.session\ndef tests(session):\n    session.install("pytest")\n    session.run("pytest")\n',
  'pyproject.toml': `[project]
name = "it"
version = "1"
[tool.hatch.envs.default]
detached = true
dependencies = ["pytest"]
[tool.poetry]
package-mode = false
`,
  Makefile: 'test:\n\t-env -i /opt/venv/bin/pytest -n 2\n',
};

let root: string;

beforeAll(() => {
  ({ root } = createProject(FILES));
});

test.each(Object.entries(LAUNCHERS))('a skip under %s is red', async (name, [, reason]) => {
  const { exitCode, suite, log } = await runIn(root, [name]);
  expect([exitCode, suite.steps[0]?.exitCode], log).toEqual([1, 0]);
  expect(suite.cases).toMatchObject([{ outcome: 'passed' }, { outcome: 'skipped', reason }]);
  expect(suite.problems).toMatchObject([{ code: 'skipped' }]);
});

test('pytest 6 on Python 3.8 is recorded, as a suite and under a command', async () => {
  const skippedWhole = 'import pytest\npytest.importorskip("no_such_driver")\n';
  const project = createProject({
    'contracts.toml': `[python]
version = "3.8"
requirements = "requirements.txt"
[suites.db]
[suites.command]
run = ["pytest -m db"]
`,
    'requirements.txt': 'pytest==6.2.5\n',
    'conftest.py': `collect_ignore = ["db/test_ignored.py"]
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith("db/"): item.add_marker("db")
`,
    'db/test_it.py': `${TESTS}@pytest.mark.xfail\ndef test_xpass(): pass\n`,
    'db/test_ignored.py': '',
    'db/pg/test_whole.py': skippedWhole,
    'web/test_other.py': skippedWhole,
  });
  const { receipt, log } = await runIn(project.root, ['all']);
  const subjects = [
    'db/pg/test_whole.py',
    'db/test_ignored.py',
    'db/test_it.py::test_skip',
    'db/test_it.py::test_xpass',
  ];
  expect(
    receipt.suites.map(({ problems }) => problems.map(({ subject }) => subject)),
    log,
  ).toEqual([subjects, subjects]);
});

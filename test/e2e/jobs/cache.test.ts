import { randomUUID } from 'node:crypto';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { dependenciesOn, lockOf, wheelOf } from '../../../scripts/differential/index.mjs';
import { REQUIREMENTS } from '../../support/project.ts';
import { mirrorOf } from '../installs/support.ts';
import { listen } from '../servers/listen.ts';
import { CHECKOUT, CI, check, jobWith, projectWith, UV, workflowOf } from './support.ts';

const TESTS = `import pytest
def test_adds(): assert 1 + 1 == 2
@pytest.mark.skip(reason="not today")
def test_later(): pass
`;

test('leading installs are cached with what they left, until something that they saw changes', async () => {
  const jobsWith = (flavour: string) => {
    const steps = [
      CHECKOUT,
      { uses: 'actions/cache@v4', with: { path: 'env', key: '${{ github.sha }}' } },
      {
        id: 'venv',
        run: 'python -m venv env\necho "$PWD/env/bin" >>"$GITHUB_PATH"\necho "made=$FLAVOUR" >>"$GITHUB_OUTPUT"',
      },
      { run: 'pip install -r requirements.txt' },
      { run: 'test "${{ steps.venv.outputs.made }}" = "$FLAVOUR"; pytest' },
    ];
    return { one: jobWith(steps, { env: { FLAVOUR: flavour } }), two: jobWith(steps, { env: { FLAVOUR: flavour } }) };
  };
  const project = projectWith(jobsWith('plain'), { 'requirements.txt': REQUIREMENTS, 'test_unit.py': TESTS });
  const first = await check(project);
  expect(first.installs, 'jobs that start alike share one install').toBe(1);
  expect(first.job('one').outcome).toBe('passed');
  expect(first.job('one').statuses).toEqual(['cached', 'cached', 'cached', 'cached', 'passed']);
  expect(first.job('one').cases).toMatchObject([{ outcome: 'passed' }, { outcome: 'skipped', reason: 'not today' }]);

  project.commit({ 'test_unit.py': TESTS.replace('== 2', '== 3') });
  const edited = await check(project, ['one']);
  expect([edited.installs, edited.job('one').verdict]).toEqual([0, 'failed']);
  expect(edited.job('one').cases[0]).toMatchObject({ id: 'test_unit.py::test_adds', outcome: 'failed' });

  project.write({ 'test_unit.py': TESTS, [CI]: workflowOf(jobsWith('spicy')) });
  const changed = await check(project, ['one']);
  expect([changed.installs, changed.job('one').outcome]).toEqual([1, 'passed']);

  project.write({ 'requirements.txt': './missing.whl\n' });
  const broken = await check(project, ['one']);
  expect(broken.exitCode).toBe(1);
  expect(broken.job('one').statuses).toEqual(['passed', 'passed', 'passed', 'failed', 'not-run']);
});

test('uv installs into the checkout, does not build the project again, and never serves an old build', async () => {
  const pyproject = `[project]
name = "app"
version = "1"
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
`;
  const show = 'python -c "import app; print(app.WORD)"';
  const project = projectWith(
    {
      test: jobWith([
        CHECKOUT,
        UV,
        { run: 'uv sync' },
        { run: `test -d .venv; echo "editable $(uv run ${show})"` },
        { run: `echo "built $(uv run --quiet --isolated --no-editable ${show})"` },
      ]),
    },
    { 'pyproject.toml': pyproject, 'src/app/__init__.py': 'WORD = "old"\n' },
  );
  expect((await check(project)).job('test').output).toContain('built old');

  project.write({ 'src/app/__init__.py': 'WORD = "new"\n' });
  const { job, installs } = await check(project);
  expect(installs).toBe(0);
  expect(job('test').output).toMatch(/editable new.*built new/s);
  expect(job('test').output).not.toContain('Building app');
});

test('a new module builds only the project again, not the packages of uv.lock', async () => {
  const modules = Array.from({ length: 2100 }, (_, number) => [`lib/part${number}.py`, '']);
  const start = 'VERSION = "1.0"\nfor number in range(2100): __import__(f"lib.part{number}")\n';
  const wheels = [wheelOf('lib', '1.0', { 'lib/__init__.py': start, ...Object.fromEntries(modules) })];
  const index = await mirrorOf(wheels);
  // A backend of the project's own, which lists its modules as setuptools does.
  const backend = `import os, zipfile
def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/app-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("listed.py", f"NAMES = {sorted(os.listdir('app'))}")
        wheel.writestr("app-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: app\\nVersion: 1.0\\n")
        wheel.writestr("app-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("app-1.0.dist-info/RECORD", "")
    return "app-1.0-py3-none-any.whl"
`;
  const files = {
    'pyproject.toml': `[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.12"\n${dependenciesOn(wheels)}
[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["build"]\n`,
    'uv.lock': lockOf(wheels, 'version = "1.0"\nsource = { editable = "." }'),
    'build/backend.py': backend,
    'app/one.py': '',
  };
  const show = { run: '.venv/bin/python -c "import lib, listed; print(lib.VERSION, *listed.NAMES)"' };
  const project = projectWith({ test: jobWith([CHECKOUT, UV, { run: 'uv sync --frozen' }, show]) }, files);
  expect((await check(project)).receipt.verdict, 'its index is out of reach without the mirror').toBe('failed');
  const first = await check(project, [], index.env);
  expect([first.installs, first.job('test').statuses]).toEqual([2, ['cached', 'cached', 'cached', 'passed']]);

  const second = await check(project.write({ 'app/two.py': '' }), [], index.env);
  expect([second.installs, second.job('test').output]).toEqual([1, expect.stringContaining('1.0 one.py two.py')]);

  // What the runs import is now compiled below the project's own package.
  const third = await check(project.write({ 'app/zed.py': '' }), [], index.env);
  const titles = [second, third].map(({ receipt }) => receipt.phases.map(({ title }) => title).join());
  expect(titles).toEqual([
    expect.stringContaining('bytecode of dependencies'),
    'install for test,checkout and bytecode',
  ]);
  expect(third.job('test').output).toContain('1.0 one.py two.py zed.py');
});

test('a refresh that cannot reach the index keeps the install, and later steps keep their downloads', async () => {
  const name = randomUUID();
  const steps = [
    CHECKOUT,
    UV,
    { run: 'uv pip install --system six' },
    { run: 'python -c "import six"' },
    { run: `cd "$(pip cache dir)/http-v2"; [ ! -e ${name} ] || echo "found again"; touch ${name}` },
  ];
  const project = projectWith({ test: jobWith(steps) });
  expect((await check(project)).job('test').outcome).toBe('passed');
  expect((await check(project)).job('test').output).toContain('\nfound again');

  const { port, close } = await listen(createServer((socket) => socket.resetAndDestroy()));
  onTestFinished(close);
  const { job } = await check(project, ['--refresh'], { HTTPS_PROXY: `http://127.0.0.1:${port}` });
  expect([job('test').outcome, job('test').statuses[2]]).toEqual(['passed', 'cached']);
  expect(job('test').differences.join()).toContain('out of reach');
});

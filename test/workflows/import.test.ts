import { describe, expect, test } from 'vitest';
import { importWorkflows } from '../../src/workflows/import.ts';
import {
  CI,
  CONTRACTS,
  filesOf,
  importSteps,
  importTree,
  PIP,
  PYTHON,
  treeOf,
  UV_PROJECT,
  whyNoSuite,
  workflowOf,
} from './support.ts';

test('imports a Go build, an extra and a database, with nothing left unread', async () => {
  const { config, suites, unread } = await importTree({ ...UV_PROJECT, [CI]: CONTRACTS });
  expect(unread).toEqual([]);
  expect(suites).toEqual(['tool', 'search', 'database']);
  expect(config).toMatchObject({
    python: { version: ['3.12'] },
    sources: { shopctl: { repository: 'acme/shopctl', revision: 'a'.repeat(40) } },
    builds: { shopctl: { go: '1.26.8', source: 'shopctl', package: './cmd/shopctl' } },
    services: { db: { postgres: '16', extensions: ['vector'], databases: ['shop', 'audit'], user: 'postgres' } },
    suites: {
      tool: { job: 'ci.yml#tool', policy: 'project', timeout: '12m', setup: [], env: { SHOPCTL: '${builds.shopctl}' } },
      search: { extras: ['search'], args: ['--basetemp', '${tmp}/search'], artifacts: ['${tmp}/search/**/*.log'] },
      database: { services: ['db'], env: { APP_MODE: 'testing', DB_URL: 'postgresql://postgres@localhost:5432/shop' } },
    },
  });
});

describe('pytest arguments', () => {
  test.each([
    ['pytest', { marker: false, paths: [], args: [] }],
    [
      'pytest -vv -rs --tb short -m "db and not slow" tests/db/',
      { marker: 'db and not slow', paths: ['tests/db'], args: [] },
    ],
    ['pytest --cov app tests --cov', { paths: ['tests'], args: ['--cov', 'app', '--cov'] }],
    [
      'pytest -xn=4 -W error -p no:randomly a.py::test_b',
      { paths: ['a.py::test_b'], args: ['-x', '-n', '4', '-W', 'error', '-p', 'no:randomly'] },
    ],
    ['pytest --ours=1 -svm db --theirs t', { marker: 'db', args: ['--ours=1', '-s', '--theirs', 't'] }],
    ['python -m pytest', { env: { PYTHONPATH: '.' } }],
    ['PYTHONPATH=src coverage run --branch -m pytest t', { env: { PYTHONPATH: '.:src' }, paths: ['t'] }],
    ['cd app && pytest "$GITHUB_WORKSPACE/app/测试 a.py"', { directory: 'app', paths: ['测试 a.py'] }],
  ])('%s', async (command, expected) => {
    const { suite, unread } = await importSteps([PIP, command]);
    expect(suite).toMatchObject(expected);
    expect(unread).toEqual([]);
  });
});

describe('installs', () => {
  test.each([
    ['uv sync --frozen', {}, []],
    ['python -m pip install -U pip\npip install .', { install: ['pip install --upgrade pip', 'pip install .'] }, []],
    ['uv sync --frozen --no-dev', { groups: [] }, []],
    ['uv sync --frozen --group lint --all-extras', { groups: ['dev', 'lint'] }, ['big-data', 'search']],
    ['uv sync --frozen --no-default-groups --group lint --all-packages', { groups: ['lint'], all_packages: true }, []],
    ['uv sync --frozen --extra search\nuv sync --frozen', {}, []],
    ['uv sync --frozen --no-dev --extra search\nuv run --frozen true', {}, ['search']],
    ['uv sync --frozen\nuv pip install six', { install: ['uv sync --frozen', 'uv pip install six'] }, []],
    ['python -m pip install -U pip\npip3 install -r a.txt -r ./b.txt', { requirements: ['a.txt', 'b.txt'] }, []],
    [
      'pip install -e .[test]\ncd web && pip install .',
      { install: ["pip install -e '.[test]'", 'cd web && pip install .'] },
      [],
    ],
    [
      'if [ -f uv.lock ]; then pip install a; fi\nif [ -f no ]; then pip install b; fi',
      { install: ['pip install a'] },
      [],
    ],
    ['sudo apt-get update && sudo apt-get install -qy libpq5\nuv sync --locked', { apt: ['libpq5'] }, []],
  ])('%s', async (script, expected, extras) => {
    const { python, suite, unread } = await importSteps([script, 'uv run --no-sync pytest'], {}, UV_PROJECT);
    expect(python).toEqual({ version: ['3.12'], ...expected });
    expect(suite.extras).toEqual(extras);
    expect(unread).toEqual([]);
  });

  test("a plain sync installs the project's default groups, which need not hold dev", async () => {
    const pyproject = `${UV_PROJECT['pyproject.toml']}[tool.uv]\ndefault-groups = ["lint"]`;
    const { python } = await importSteps(
      ['uv run --frozen pytest'],
      {},
      { ...UV_PROJECT, 'pyproject.toml': pyproject },
    );
    expect(python.groups).toEqual(['lint']);
  });

  test('uv prefers .python-version to the Python on PATH, and a request to both', async () => {
    const tree = { ...UV_PROJECT, '.python-version': '# ours\n3.11\n' };
    expect((await importSteps(['uv run pytest'], {}, tree)).python.version).toEqual(['3.11']);
    expect((await importSteps(['uv venv', 'uv pip install x', 'pytest'], {}, tree)).python.version).toEqual(['3.11']);
    expect((await importSteps(['uv run -p 3.13 pytest'], {}, tree)).python.version).toEqual(['3.13']);
    expect((await importSteps([PIP, 'pytest'], {}, tree)).python.version).toEqual(['3.12']);
  });
});

test('variables follow the runner: later ones win, and a step keeps its own', async () => {
  const { suite } = await importSteps(
    [
      PIP,
      'export LOST=1\necho "KEPT=$B-x" >> $GITHUB_ENV',
      { run: 'local=1; export C="$A $local"; D=\'${HOME}\' pytest', env: { A: 'step', E: '${{ env.B }}' } },
    ],
    { env: { A: 'job', B: 2 } },
  );
  expect(suite.env).toEqual({ A: 'step', B: '2', KEPT: '2-x', C: 'step 1', D: '$${HOME}', E: '2' });
});

test('a setup command keeps the folder and variables that it had', async () => {
  const migrate = { run: 'alembic upgrade head', 'working-directory': 'db', env: { URL: 'a b' } };
  const { suite } = await importSteps([PIP, migrate, { run: 'pytest', env: { LATE: '1' } }]);
  expect(suite.setup).toEqual(["cd '${workspace}/db' && env -u LATE 'URL=a b' alembic upgrade head"]);
});

test('services keep their user, password, port, order of sorting and health check', async () => {
  const services = {
    pg: { image: 'postgres:15-alpine', env: { POSTGRES_USER: 'app', POSTGRES_PASSWORD: 'pw' }, ports: ['6543:5432'] },
    cache: { image: 'redis:7', ports: [6379] },
    mail: { image: 'acme/mail:1', ports: ['25:25'], options: '--health-cmd "mail ping"' },
  };
  const env = { PORT: '${{ job.services.cache.ports[6379] }}' };
  const { config, suite, unread } = await importSteps([PIP, { run: 'pytest', env }], { services });
  expect(config.services).toMatchObject({
    pg: { postgres: '15', locale: 'C.UTF-8', user: 'app', password: 'pw', port: 6543, databases: ['app'] },
    cache: { redis: '7', port: 6379 },
    mail: { image: 'acme/mail:1', port: 25, ready: ['sh', '-c', 'mail ping'] },
  });
  expect([suite.env, unread]).toEqual([{ PORT: '6379' }, []]);
});

test('Python versions of a matrix are one suite, and each other value that matters is another', async () => {
  const matrix = {
    py: ['3.11', '3.12'],
    pg: [15, 16],
    os: ['ubuntu-latest', 'windows-latest'],
    exclude: [{ py: '3.11', pg: 16 }],
    include: [{ py: '3.13', pg: 16, os: 'ubuntu-latest' }],
  };
  const services = {
    db: { image: 'postgres:${{ matrix.pg }}', env: { POSTGRES_PASSWORD: 'pw' }, ports: ['5432:5432'] },
  };
  const steps = [
    { ...PYTHON, with: { 'python-version': '${{ matrix.py }}' } },
    { if: "runner.os == 'Windows'", run: 'choco install x' },
    PIP,
    'pytest',
  ];
  const job = { strategy: { matrix }, services, 'runs-on': '${{ matrix.os }}' };
  const { config, unread } = await importTree({ [CI]: workflowOf(steps, job) });
  expect(config.suites).toMatchObject({
    'unit-15': { python: { version: ['3.11', '3.12'] }, services: ['db'] },
    'unit-16': { python: { version: ['3.12', '3.13'] }, services: ['db16'] },
  });
  expect([config.services.db16, unread]).toMatchObject([{ postgres: '16' }, []]);
});

test("follows the repository's shell scripts with their arguments", async () => {
  const tree = {
    'ci/all.sh': '#!/usr/bin/env bash\r\nset -eu\r\ncd "$(dirname "$0")/../api"\r\nbash ../ci/one.sh "$@"\r\n',
    'ci/one.sh': 'export KIND=$1\npytest -m "$2" $3\n',
  };
  const { suite, unread, toml } = await importSteps([PIP, './ci/all.sh quick "not slow"'], {}, tree);
  expect(suite).toMatchObject({
    job: 'ci.yml#unit',
    directory: 'api',
    marker: 'not slow',
    env: { KIND: 'quick' },
    paths: [],
  });
  expect(unread).toEqual([]);
  expect(toml).toContain('# From ci/one.sh:2.');
});

test('follows a composite action of the repository with its inputs', async () => {
  const action = `
inputs:
  python: { default: '3.9' }
  extra: { default: search }
runs:
  using: composite
  steps:
    - { uses: actions/setup-python@v5, with: { python-version: '\${{ inputs.python }}' } }
    - { shell: bash, run: 'uv sync --frozen --extra \${{ inputs.extra }}' }
    - { shell: bash, run: prepare, if: inputs.extra == 'other' }
`;
  const steps = [{ uses: './.github/actions/env', with: { python: '3.13' } }, 'uv run --no-sync pytest'];
  const { python, suite, unread } = await importSteps(
    steps,
    {},
    { ...UV_PROJECT, '.github/actions/env/action.yml': action },
  );
  expect([python.version, suite.extras, unread]).toEqual([['3.13'], ['search'], []]);
});

test('a project in a subfolder gets its own runs, with paths from there', async () => {
  const tree = treeOf([PIP, 'cd api && pytest tests']);
  const { suite, python } = await importTree(tree, 'api');
  expect([suite.directory, python.directory]).toEqual(['.', '..']);
  expect(await importWorkflows(filesOf(tree, 'web'))).toMatchObject({ suites: [], unread: [{ job: 'unit' }] });
});

test('a plain pytest gets no marker, so that the -m of addopts applies as in CI', async () => {
  const { suite } = await importSteps([PIP, 'pytest'], {}, { 'pytest.ini': '[pytest]\naddopts = -m "not slow"' });
  expect([suite.marker, suite.args]).toEqual([false, []]);
});

describe('no suite is made of', () => {
  test.each([
    [['pip install tox', 'tox -e lint'], /no step runs pytest/],
    [['pip install tox', 'tox -e py'], /no step runs pytest/],
    [[PIP, 'make test'], /no step runs pytest/],
    [['poetry run pytest'], /no step runs pytest/],
    [[PIP, 'pytest | tee log'], /no step runs pytest/],
    [['pytest'], /no step that we read installs pytest/],
    [[PIP, 'ruff check', 'pytest'], /`ruff check` can fail the job/],
    [[PIP, 'pytest --cov', 'coverage report --fail-under=90'], /`coverage report --fail-under=90` can fail/],
  ])('%j', async (steps, reason) => {
    expect(await whyNoSuite(treeOf(steps))).toMatch(reason);
  });

  test('a job that names no Python', async () => {
    expect(await whyNoSuite({ [CI]: workflowOf([PIP, 'pytest']) })).toMatch(/names none/);
  });

  test.each(['pypy3.10', '3.7', '3.x', '3.13t', '3.15-dev'])('a matrix with Python %s', async (other) => {
    const steps = [{ ...PYTHON, with: { 'python-version': '${{ matrix.py }}' } }, PIP, 'pytest'];
    expect(await whyNoSuite(treeOf(steps, { strategy: { matrix: { py: ['3.12', other] } } }))).toContain(other);
  });

  test('a project without a workflow', async () => {
    expect(await whyNoSuite(UV_PROJECT)).toBe('');
  });
});

test('a job that gets no suite does not keep another from getting one', async () => {
  const { suites, unread } = await importTree({
    ...treeOf([PIP, 'pytest']),
    '.github/workflows/b.yml': workflowOf(['tox']),
  });
  expect([suites, unread]).toMatchObject([['unit'], [{ workflow: 'b.yml', job: 'unit' }]]);
});

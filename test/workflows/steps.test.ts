import { describe, expect, test } from 'vitest';
import { CI, driftOf, PIP, treeOf, UNIT, workflowOf } from './support.ts';

const GATE = 'coverage report --fail-under=90';
const LINT = '[suites.lint]\njob = "ci.yml#unit"\n';

/** The step or the key that each finding names. */
async function named(config: string, ...tree: Parameters<typeof treeOf>) {
  return (await driftOf(config, treeOf(...tree))).map(({ step, key, kind }) => step ?? key ?? kind);
}

describe('a step that can fail the job', () => {
  const steps = [PIP, 'ruff check', 'pytest', GATE];

  test('is named, before the tests or after them', async () => {
    expect(await named(UNIT, steps)).toEqual(['ruff check', GATE]);
  });

  test.each([
    `after = ["ruff check", "${GATE}"]`,
    `setup = ["ruff  'check'"]\nafter = ["python -m ${GATE}"]`,
    `after = ["${GATE}"]\n${LINT}run = ["ruff check"]`,
  ])('is mirrored by %j', async (keys) => {
    expect(await named(UNIT + keys, steps)).toEqual([]);
  });

  test('can be acknowledged, until it changes', async () => {
    const entries = (await driftOf(UNIT, treeOf(steps))).map(({ acknowledgement }) => acknowledgement);
    const config = `${UNIT}acknowledged = ${JSON.stringify(entries)}`;
    expect(await named(config, steps)).toEqual([]);
    expect(await named(config, steps.with(1, 'ruff check --select I'))).toEqual(['ruff check --select I']);
  });

  test.each([
    'git diff --exit-code',
    'test -f dist/a.whl',
    'cat missing.txt',
    'pip list | grep -q six',
    '! echo a',
    'pip install extra',
    'mkdir out',
    'pytest other',
    'make docs',
  ])('may be `%s`', async (step) => {
    expect(await named(UNIT, [PIP, 'pytest', step])).toEqual([step]);
  });

  test('may be an action, or run for one value of the matrix only', async () => {
    expect(await named(UNIT, [PIP, 'pytest', { uses: 'acme/gate@v1' }])).toEqual(['acme/gate@v1']);
    const only = (task: string, run: string) => ({ if: `matrix.task == '${task}'`, run });
    const job = { strategy: { matrix: { task: ['test', 'types'] } } };
    expect(await named(UNIT, [PIP, only('test', 'pytest'), only('types', 'mypy .')], job)).toEqual(['mypy .']);
  });

  test.each([
    'echo done >> "$GITHUB_STEP_SUMMARY"',
    'ls -la',
    'grep x log || true',
    { run: 'mypy .', 'continue-on-error': true },
    { uses: 'acme/comment@v1', 'continue-on-error': true },
    { run: 'cat log', if: 'failure()' },
    { uses: 'codecov/codecov-action@v5' },
  ])('is not %j', async (step) => {
    expect(await named(UNIT, [PIP, 'pytest', step])).toEqual([]);
  });

  test.each([
    { run: 'coverage report --fail-under=95' },
    { run: GATE, 'working-directory': 'api' },
    { run: GATE, env: { COVERAGE_RCFILE: 'strict.ini' } },
  ])('is not mirrored by a command that is only like it: %j', async (step) => {
    expect(await named(`${UNIT}after = ["${GATE}"]`, [PIP, 'pytest', step])).toEqual(['after', step.run]);
  });

  test.each(['for f in *.sh; do shellcheck "$f"; done', 'shellcheck *.sh', 'cd api && A=1 make docs', 'sh gate.sh'])(
    'is mirrored by the same text: %s',
    async (step) => {
      const config = `${UNIT}after = ['${step}']`;
      expect(await named(config, [PIP, 'pytest', step], {}, { 'gate.sh': 'mypy .\nmake docs' })).toEqual([]);
    },
  );
});

test("what may prepare the tests must be in the suite's own setup", async () => {
  const steps = [PIP, 'make fixtures', 'pytest'];
  expect(await named(`${UNIT}setup = ["make fixtures"]`, steps)).toEqual([]);
  expect(await named(`${UNIT}after = ["make fixtures"]`, steps)).toEqual(['after', 'make fixtures']);
  expect(await named(`${UNIT}${LINT}run = ["make fixtures"]`, steps)).toEqual(['make fixtures']);
});

describe('a command suite', () => {
  const suite = (keys: string) => UNIT.replace('marker = false\n', keys);

  test('is compared by its commands, its Python and its variables', async () => {
    const config = suite('run = ["ruff check", "tox -e py"]');
    expect(await named(config, [PIP, 'ruff check\ntox -e py'])).toEqual([]);
    expect(await named(config, [PIP, 'ruff check', 'tox -e all'])).toEqual(['run', 'tox -e all']);
    expect(await named(config.replace('3.12', '3.13'), [PIP, 'ruff check', 'tox -e py'])).toEqual(['python.version']);
    expect(await named(config, [PIP, 'ruff check', 'tox -e py'], { env: { A: 1 } })).toEqual(['env.A']);
  });

  test('may run pytest, and set its folder and variables in the line', async () => {
    const step = { run: 'python -m pytest -k fast', 'working-directory': 'api', env: { A: 1 } };
    expect(await named(suite('run = ["cd api && A=1 python -m pytest -k fast"]'), [PIP, step])).toEqual([]);
  });

  test('needs no Python where the job has none', async () => {
    expect(await driftOf(`${LINT}run = ["make all"]`, { [CI]: workflowOf(['make all']) })).toEqual([]);
  });

  test('lacks the other values of a matrix', async () => {
    const job = { strategy: { matrix: { task: ['lint', 'docs'] } } };
    const tree = treeOf([PIP, 'tox -e ${{ matrix.task }}'], job);
    expect(await driftOf(suite('run = ["tox -e lint"]'), tree)).toMatchObject([
      { kind: 'missing-suite', message: expect.stringContaining('docs') },
    ]);
  });

  test('is compared by its Node', async () => {
    const config = `${LINT}directory = "web"\nnode.version = "24"\nrun = ["pnpm lint"]`;
    const compare = async (version: string, folder: string) => {
      const steps = [
        { uses: 'pnpm/action-setup@v4', with: { version: 9 } },
        { uses: 'actions/setup-node@v4', with: { 'node-version': version } },
        `cd ${folder} && pnpm install --frozen-lockfile`,
        'cd web && pnpm lint',
      ];
      return (await driftOf(config, { [CI]: workflowOf(steps) })).map(({ key }) => key);
    };
    expect(await compare('24.x', 'web')).toEqual([]);
    expect(await compare('22', '.')).toEqual(['node.version', 'node.directory']);
  });
});

describe('a service', () => {
  const command = UNIT.replace('marker = false', 'run = ["make test"]');
  const compare = (ours: string, db: object) =>
    named(`${command}services = ["db"]\n[services.db]\n${ours}`, [PIP, 'make test'], { services: { db } });
  const postgres = { env: { POSTGRES_HOST_AUTH_METHOD: 'trust' }, ports: ['5432:5432'] };
  const mysql = { image: 'mysql:8.4', env: { MYSQL_ROOT_PASSWORD: 'pw' }, ports: ['3306:3306'] };
  const redis = { image: 'redis:7', ports: ['6379:6379'] };

  test.each<[string, object, string[]]>([
    ['postgres = "16"', { ...postgres, image: 'postgres:16' }, []],
    ['postgres = "16"', { ...postgres, image: 'postgres:16-alpine' }, ['locale']],
    ['postgres = "16"\nlocale = "C.UTF-8"', { ...postgres, image: 'postgres:16-alpine' }, []],
    ['redis = "7"', redis, []],
    ['image = "redis:7"', redis, []],
    ['redis = "8"', redis, ['redis']],
    ['mysql = "8.4"\nenv.MYSQL_ROOT_PASSWORD = "pw"', mysql, []],
    ['mysql = "8.4"\nenv.MYSQL_ROOT_PASSWORD = "other"', mysql, ['env.MYSQL_ROOT_PASSWORD']],
    ['mariadb = "11.8"\nenv.MYSQL_ROOT_PASSWORD = "pw"', mysql, ['mysql', 'mariadb']],
  ])('%j against %j', async (ours, theirs, keys) => {
    expect(await compare(ours, theirs)).toEqual(keys.map((key) => `services.db.${key}`));
  });

  test('may come from the Redis action', async () => {
    const steps = [{ uses: 'supercharge/redis-github-action@1.8.1', with: { 'redis-version': 7 } }, PIP, 'pytest'];
    expect(await named(`${UNIT}services = ["cache"]\n[services.cache]\nredis = "7"`, steps)).toEqual([]);
  });
});

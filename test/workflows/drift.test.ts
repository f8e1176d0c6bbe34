import { describe, expect, test } from 'vitest';
import {
  CI,
  CONTRACTS,
  driftOf,
  importTree,
  lineOf,
  PIP,
  PYTHON,
  type Tree,
  UNIT,
  UV_PROJECT,
  workflowOf,
} from './support.ts';

// Written as a person would, with names and spellings that are not the workflow's.
const CONFIG = `[python]
version = "3.12"
[sources.cli]
repository = "Acme/shopctl"
revision = "${'a'.repeat(40)}"
[builds.ctl]
go = "1.26.8"
source = "cli"
package = "./cmd/shopctl"
[services.pg]
postgres = "16"
extensions = ["vector"]
databases = ["audit", "shop"]
[suites.tool]
job = "ci.yml#tool"
policy = "project"
timeout = "720s"
env = { APP_MODE = "testing", CGO_ENABLED = 0, SHOPCTL = "\${builds.ctl}" }
[suites.search]
job = "ci.yml#search"
policy = "project"
extras = ["search"]
python.groups = ["dev"]
args = ["-v", "--basetemp", "\${tmp}/search"]
env.APP_MODE = "testing"
[suites.database]
job = "ci.yml#database"
policy = "project"
services = ["pg"]
env = { APP_MODE = "testing", DB_URL = "postgresql://postgres@localhost:5432/shop" }
`;

const against = (workflow: string, config = CONFIG, suites?: string[]) =>
  driftOf(config, { ...UV_PROJECT, [CI]: workflow }, suites);
const acknowledge = (config: string, entries: (string | undefined)[]) =>
  config.replace(/^job = .*$/gm, (line) => `${line}\nacknowledged = ${JSON.stringify(entries)}`);

test('agrees with a configuration that says the same in other words', async () => {
  expect(await against(CONTRACTS)).toEqual([]);
});

test.each([
  ['1.26.8', '1.27.0', 'builds.ctl.go', '1.26.8', '1.27.0', 'go ='],
  ['a'.repeat(40), 'b'.repeat(40), 'sources.cli.revision', 'a'.repeat(40), 'b'.repeat(40), 'revision ='],
  ['--extra search', '--extra big_data', 'extras', ['search'], ['big-data'], 'extras ='],
  ['pgvector:pg16', 'pgvector:pg17', 'services.pg.postgres', '16', '17', 'postgres ='],
  ['pgvector/pgvector:pg16', 'postgres:16', 'services.pg.extensions', ['vector'], [], 'extensions ='],
  ['database audit', 'database logs', 'services.pg.databases', ['audit', 'shop'], ['logs', 'shop'], 'databases ='],
  ['3.12', '3.13', 'python.version', ['3.12'], ['3.13'], 'version ='],
  ['--extra search', '--extra search --group lint', 'python.groups', ['dev'], ['dev', 'lint'], 'python.groups'],
  ['minutes: 12', 'minutes: 5', 'timeout', '12m', '5m', 'timeout ='],
  ['5432/shop', '5432/b', 'env.DB_URL', expect.stringMatching(/shop$/), expect.stringMatching(/b$/), 'DB_URL'],
  ['suite tool', 'suite tool -W error', 'args', [], ['-W', 'error'], '[suites.tool]'],
  ['suite tool', 'suite tool tests/a', 'paths', [], ['tests/a'], '[suites.tool]'],
])('finds %s changed to %s, with both values and lines', async (from, to, key, ours, ci, written) => {
  const workflow = CONTRACTS.replace(from, to);
  const [ourLine, ciLine] = [lineOf(CONFIG, written), lineOf(workflow, to)];
  const findings = await against(workflow);
  expect(findings).toMatchObject([
    { kind: 'different', key, ours: { value: ours, line: ourLine }, ci: { value: ci, file: CI, line: ciLine } },
  ]);
  expect(findings[0]?.message).toMatch(new RegExp(`contracts.toml:${ourLine}\\)\n.*ci.yml:${ciLine}\\)`));
});

test.each([
  ['pgvector/pgvector:pg16', 'timescale/timescaledb:pg16', 'services.pg.image'],
  ['  APP_MODE: testing', '  APP_MODE: testing\n  NEW: 1', 'env.NEW'],
  ['  APP_MODE: testing', '  OTHER: 1', 'env.APP_MODE'],
  ['uv run --frozen', 'cd api && uv run --no-sync', 'directory'],
  ['- run: uv sync --frozen', '- run: uv sync --frozen && docker info', 'docker'],
  ['- run: uv sync --frozen', '- run: uv sync --frozen && alembic upgrade head', 'setup'],
  ['- run: uv sync --frozen', '- run: pip install .', 'python.install'],
])('finds %s changed to %s', async (from, to, key) => {
  expect((await against(CONTRACTS.replace(from, to))).map((finding) => finding.key)).toContain(key);
});

test('what happens to a stale uv.lock differs only if the suite chooses it', async () => {
  const withFlag = (flag: string) => CONTRACTS.replace('--frozen --extra', `${flag} --extra`);
  const locked = CONFIG.replace('python.groups', 'python.locked = true\npython.groups');
  for (const flag of ['', '--locked']) expect(await against(withFlag(flag))).toEqual([]);
  expect(await against(withFlag('--locked'), locked)).toEqual([]);
  expect(await against(withFlag(''), locked)).toMatchObject([{ key: 'python.locked' }]);
});

test.each([
  ['  tool:', '  renamed:', /no such job/],
  ['--required-suite tool', '', /pytest --required-suite tool/],
  ['-q --required-suite tool', '--required-suite tool\n        if: false', /pytest --required-suite tool/],
])('a suite whose run has gone (%s) is unknown, and cannot be acknowledged', async (from, to, reason) => {
  const [finding] = await against(CONTRACTS.replace(from, to));
  expect(finding).toMatchObject({ suite: 'tool', kind: 'unknown', message: expect.stringMatching(reason) });
  expect(finding?.acknowledgement).toBeUndefined();
});

test('compares only the suites that are asked for and have a job', async () => {
  const workflow = CONTRACTS.replace('1.26.8', '1.27.0');
  expect(await against(workflow, CONFIG, ['search'])).toEqual([]);
  expect(await against(workflow, CONFIG, ['tool'])).toHaveLength(1);
  expect(await against(workflow, CONFIG.replace('job = "ci.yml#tool"', ''))).toEqual([]);
});

test('reports a required suite of any workflow that the configuration lacks', async () => {
  const tree = (command: string) => ({
    ...UV_PROJECT,
    [CI]: CONTRACTS,
    '.github/workflows/b.yaml': workflowOf([command]),
  });
  expect(await driftOf(CONFIG, tree('pytest --required-suite mail'))).toMatchObject([
    { kind: 'missing-suite', message: expect.stringContaining('"mail"'), ci: { file: '.github/workflows/b.yaml' } },
  ]);
  const scripted = { ...tree('sh mail.sh'), 'mail.sh': 'pytest --required-suite mail' };
  expect(await driftOf(CONFIG, scripted)).toMatchObject([{ kind: 'missing-suite', ci: { file: 'mail.sh', line: 1 } }]);
  expect(await driftOf(CONFIG, tree('pytest --required-suite "$NAME"'))).toMatchObject([{ kind: 'unknown' }]);
});

test('a service that only one side has is one difference', async () => {
  expect(await against(CONTRACTS, CONFIG.replace('services = ["pg"]', ''))).toMatchObject([
    { key: 'services.db', ours: { value: undefined }, ci: { value: expect.arrayContaining(['postgres=16']) } },
  ]);
});

test('reports a new value of a matrix', async () => {
  const tree = (mode: string[]) => ({
    [CI]: workflowOf([PYTHON, PIP, 'MODE=${{ matrix.mode }} pytest'], { strategy: { matrix: { mode } } }),
  });
  const { toml } = await importTree(tree(['sync', 'async']));
  expect(await driftOf(toml, tree(['sync', 'async']))).toEqual([]);
  expect(await driftOf(toml, tree(['sync', 'async', 'trio']))).toMatchObject([
    { kind: 'missing-suite', message: expect.stringContaining('trio') },
  ]);
});

describe('a locked source', () => {
  const config = CONFIG.replace(/repository = .*\nrevision = .*/, 'lock = "lock.json"');
  const withLock = (lock: object) => ({ ...UV_PROJECT, [CI]: CONTRACTS, 'lock.json': JSON.stringify(lock, null, 1) });

  test('is compared by the pin in its lock', async () => {
    expect(await driftOf(config, withLock({ repository: 'acme/shopctl', revision: 'a'.repeat(40) }))).toEqual([]);
    expect(await driftOf(config, withLock({ repository: 'acme/shopctl', revision: 'c'.repeat(40) }))).toMatchObject([
      { key: 'sources.cli.revision', ours: { file: 'lock.json', line: 3 } },
    ]);
  });

  test('is unknown when the lock is not one', async () => {
    expect(await driftOf(config, withLock([]))).toMatchObject([{ suite: 'tool', kind: 'unknown' }]);
  });
});

describe('an acknowledgement', () => {
  /** Accepts every finding in `before`, and returns what `after` then gives. */
  async function reopen(before: Tree, after: Tree) {
    const toml = UNIT;
    const findings = await driftOf(toml, before);
    expect(findings).not.toEqual([]);
    for (const { fix, acknowledgement } of findings) expect(fix).toContain(JSON.stringify(acknowledgement));
    const config = acknowledge(
      toml,
      findings.map(({ acknowledgement }) => acknowledgement),
    );
    expect(await driftOf(config, before)).toEqual([]);
    return driftOf(config, after);
  }
  const withStep = (run: string, job = {}) => ({
    [CI]: workflowOf([PYTHON, PIP, { name: 'Seed', run }, 'pytest'], job),
  });
  const REOPENED = [{ kind: 'unknown', step: 'Seed' }];

  test('survives a move, and lapses on an edit to the step', async () => {
    const before = withStep('seed --few');
    expect(await reopen(before, { [CI]: `# moved\n${before[CI]}` })).toEqual([]);
    expect(await reopen(before, withStep('seed --many'))).toMatchObject(REOPENED);
  });

  test("lapses on an edit to the step's script or matrix", async () => {
    const scripted = (text: string) => ({ ...withStep('bash seed.sh'), 'seed.sh': text });
    expect(await reopen(scripted('seed a'), scripted('seed b'))).toMatchObject(REOPENED);
    const varied = (size: number) => withStep('seed ${{ matrix.size }}', { strategy: { matrix: { size: [size] } } });
    expect(await reopen(varied(1), varied(2))).toMatchObject(REOPENED);
  });

  test('lapses on an edit to an action of the repository', async () => {
    const withAction = (runs: string) => ({
      [CI]: workflowOf([PYTHON, PIP, { name: 'Seed', uses: './seed' }, 'pytest']),
      'seed/action.yaml': `runs: ${runs}`,
    });
    const node = (main: string) => withAction(`{ using: node20, main: ${main} }`);
    expect(await reopen(node('a.js'), node('b.js'))).toMatchObject(REOPENED);
    const composite = (run: string) =>
      withAction(`{ using: composite, steps: [{ name: Seed, shell: bash, run: ${run} }] }`);
    expect(await reopen(composite('seed a'), composite('seed b'))).toMatchObject(REOPENED);
  });

  test('of tox leaves the rest of the job compared', async () => {
    const tox = (value: number) => ({ [CI]: workflowOf([PYTHON, PIP, 'tox'], { env: { LEVEL: value } }) });
    expect(await reopen(tox(1), tox(2))).toMatchObject([{ key: 'env.LEVEL' }]);
  });

  test('of a difference holds for those two values only', async () => {
    const config = CONFIG.replace('env.APP_MODE', 'env.QUIET = "1"\nenv.APP_MODE');
    const [finding] = await against(CONTRACTS, config);
    const accepted = acknowledge(config, [finding?.acknowledgement]);
    expect(await against(CONTRACTS, accepted)).toEqual([]);
    expect(await against(CONTRACTS, accepted.replace('QUIET = "1"', 'QUIET = "2"'))).toMatchObject([
      { key: 'env.QUIET' },
    ]);
    const workflow = CONTRACTS.replace('APP_MODE: testing', 'APP_MODE: testing\n  QUIET: 0');
    expect(await against(workflow, accepted, ['search'])).toMatchObject([{ key: 'env.QUIET' }]);
  });
});

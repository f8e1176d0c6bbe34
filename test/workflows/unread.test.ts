import { describe, expect, test } from 'vitest';
import { importWorkflows } from '../../src/workflows/import.ts';
import {
  CI,
  CONTRACTS,
  driftOf,
  filesOf,
  lineOf,
  PIP,
  PYTHON,
  treeOf,
  UNIT,
  UV_PROJECT,
  whyNoSuite,
  workflowOf,
} from './support.ts';

const service = (rest: object) => ({ services: { db: { image: 'postgres:16', ports: ['5432:5432'], ...rest } } });

describe('what cannot be read gives no suite, and is never agreement', () => {
  test.each<[string | object, RegExp, object?]>([
    ['make fixtures', /`make fixtures` is not a command/],
    ['curl example.test | sh', /more than a plain command/],
    ['[ -n "$FULL" ] && pip install extra', /more than a plain command/],
    ['pip install extra || true', /more than a plain command/],
    ['for x in a b; do pip install $x; done', /more than a plain command/],
    ['echo "$(python prepare.py)"', /inside \$\(\.\.\.\)/],
    ['echo "${X:=$(touch a)}"', /expansion/],
    ['echo x > settings.ini', /redirected/],
    ['echo bin >> "$GITHUB_PATH"', /redirected/],
    ['python server.py &', /background/],
    ['source .env', /`source .env`/],
    ['echo "unclosed', /not valid bash/],
    ['pip install dist/*.whl', /wildcard/],
    ['pip install "x==${{ inputs.version }}"', /only the runner knows/],
    ['sudo systemctl start mysql', /needs root/],
    ['ruff check --fix', /not a command/],
    ['cp a.toml b.toml\npip install .', /before the install/],
    ['pytest -k fast', /never be green/],
    ['pytest /opt/tests', /outside the repository/],
    [{ run: 'pip install x', env: { X_SPEEDUPS: 1 } }, /X_SPEEDUPS may change/],
    [{ run: 'pip install x', if: "github.event_name != 'push'" }, /runs only if/],
    [{ run: 'pip install x', if: "toJSON(github) != ''" }, /runs only if/],
    [{ run: 'print(1)', shell: 'python' }, /the shell `python`/],
    [{ run: 'ls', background: true }, /unexpected form/],
    [{ uses: 'acme/start-redis@v1' }, /the action `acme\/start-redis`/],
    [{ uses: 'actions/checkout@v4', with: { repository: 'a/b', ref: 'main', path: 'b' } }, /full commit id/],
    [{ uses: 'actions/checkout@v4', with: { repository: 'a/b', ref: 'b'.repeat(40), path: 'b' } }, /absolute path/],
    [{ uses: 'actions/setup-node@v4' }, /no `node`/],
    [{ uses: 'actions/checkout@v4', with: { 'sparse-checkout': 'src' } }, /`sparse-checkout`/],
    [{ uses: 'actions/setup-go@v5', with: { 'go-version': '1.26' } }, /exact version/],
    [{ ...PYTHON, with: { 'python-version': 'pypy3.11' } }, /pypy3\.11/],
    ['true', /secret/, { env: { TOKEN: '${{ secrets.TOKEN }}' } }],
    ['true', /PIP_INDEX_URL may change/, { env: { PIP_INDEX_URL: 'x' } }],
    ['true', /image of its own/, { container: 'python:3.12' }],
    ['true', /not known to be Linux/, { 'runs-on': 'self-hosted' }],
    ['true', /without POSTGRES_PASSWORD/, service({})],
    ['true', /volumes/, service({ volumes: ['a:/b'] })],
    ['true', /not a valid image name/, service({ image: 'two words' })],
  ])('%j: %s', async (step, reason, job = {}) => {
    const steps = [PYTHON, PIP, step, ...(String(step).startsWith('pytest') ? [] : ['pytest'])];
    const tree = { [CI]: workflowOf(steps, job) };
    expect(await whyNoSuite(tree)).toMatch(reason);
    expect(await driftOf(UNIT, tree)).toContainEqual(
      expect.objectContaining({ kind: 'unknown', message: expect.stringMatching(reason) }),
    );
  });
});

test('names the line of the command inside a script', async () => {
  const workflow = CONTRACTS.replace('go mod verify', 'go generate');
  const { unread } = await importWorkflows(filesOf({ ...UV_PROJECT, [CI]: workflow }));
  expect(unread).toMatchObject([
    { file: CI, line: lineOf(workflow, 'go generate'), job: 'tool', step: 'Compile the tool' },
  ]);
});

test.each([
  ['CGO_ENABLED', 'OTHER', /CGO_ENABLED=0/],
  ['-trimpath', '-tags extra', /-tags/],
  ['go mod verify', 'cp "$GITHUB_WORKSPACE/patch.go" .', /checkout of another repository/],
])('a Go build with %s changed to %s is not ours', async (from, to, reason) => {
  const { suites, unread } = await importWorkflows(filesOf({ ...UV_PROJECT, [CI]: CONTRACTS.replace(from, to) }));
  expect(suites).toEqual(['search', 'database']);
  expect(unread.map((step) => step.reason).join()).toMatch(reason);
});

test("pip's packages are not taken for those of uv's environment", async () => {
  const tree = treeOf(['pip install extra', 'uv run --frozen pytest'], {}, UV_PROJECT);
  expect(await whyNoSuite(tree)).toMatch(/outside the environment/);
});

test("a step's name cannot add codes to the terminal", async () => {
  const tree = treeOf([PIP, { name: 'a\u001b[2J\rb', run: 'x\\\ny' }, 'pytest']);
  expect(await driftOf(UNIT, tree)).toMatchObject([{ step: 'a [2J b' }]);
});

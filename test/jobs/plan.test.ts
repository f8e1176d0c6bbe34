import { expect, test } from 'vitest';
import { listJobs } from '../../src/check/list.ts';
import { keyOf } from '../../src/jobs/cache/key.ts';
import { effectOf } from '../../src/jobs/plan/effects.ts';
import { planJob } from '../../src/jobs/plan/plan.ts';
import type { Snapshot } from '../../src/snapshots/types.ts';
import { githubContext, githubVariables } from '../../src/workflows/select/github.ts';
import type { PlannedJob } from '../../src/workflows/select/planned-job.ts';
import { checkShape, jobShape } from '../../src/workflows/syntax/shapes.ts';
import { CHECKOUT, CI, changeOf, workflowOf } from '../check/support.ts';

const PLATFORM = 'linux/amd64';

function planOf(steps: object[], { more = {}, files = {} as Record<string, string>, sha = 'a', matrix = {} } = {}) {
  const request = { repository: 'a/b', sha, head: { ref: 'x', sha }, base: { ref: 'main', sha: 'b' }, title: '' };
  const job = {
    id: 'test',
    file: CI,
    runsOn: ['ubuntu-latest'],
    workflow: { file: CI, env: {}, lineOf: () => 1 },
    job: checkShape(jobShape, { steps, ...more }),
    contexts: { github: githubContext(request, { file: CI, name: 'CI' }, 'test'), matrix, secrets: {}, needs: {} },
  };
  const snapshot = { read: async (file: string) => (file in files ? Buffer.from(`${files[file]}`) : undefined) };
  return planJob(job as unknown as PlannedJob, snapshot as Snapshot, PLATFORM);
}

test.each([
  ['echo "dir=$(pip cache dir)" >>"$GITHUB_OUTPUT"', 'sets-up'],
  ['uv sync --dev', 'installs'],
  ['sudo apt-get update && sudo apt-get -y install jq', 'installs'],
  ['cd web && npm ci', 'installs'],
  ['poetry install', 'resolves'],
  ['uv sync --upgrade', 'resolves'],
  ['python -Im pip install -U pip\nif [ -f r.txt ]; then pip install -r r.txt; fi', 'resolves'],
  ['pip install . && pytest', 'checks'],
  ['pip install $(./script)', 'checks'],
  ['A=${B:-$(pytest)} pip install x', 'checks'],
  ['pip install x >`pytest`', 'checks'],
  ['pip install x &', 'checks'],
  ['if pytest; then echo; fi', 'checks'],
  ['if [[ $(pytest) ]]; then echo; fi', 'checks'],
  ['test -f file', 'checks'],
  ['pip check', 'checks'],
  ['uv lock --check', 'checks'],
  ['poetry run pytest', 'checks'],
  ['yarn test', 'checks'],
  ['npm install-test', 'checks'],
  ['echo "week=$(date +%V)"', 'checks'],
  ['echo ${{ steps.a.outputs.b }}', 'checks'],
  ['make install', 'checks'],
  ['pip install "x', 'checks'],
])('%s %s', async (run, effect) => {
  const { steps } = await planOf([{ run }]);
  const context = { shell: undefined, hasLock: (name: string) => name === 'uv.lock' };
  expect(steps.map((step) => effectOf(step, context))).toEqual([effect]);
});

test('the key of cached steps has the values that they can see, and no others', async () => {
  const differs = async (step: object, change: object, more = {}) => {
    const plans = await Promise.all([planOf([step], { more }), planOf([step], { more, ...change })]);
    const [first, second] = plans.map((plan) =>
      JSON.stringify(keyOf(plan, plan.steps, githubVariables(plan.contexts.github, PLATFORM), PLATFORM)),
    );
    return first !== second;
  };
  const [commit, matrix] = [{ sha: 'c' }, { matrix: { db: 'x' } }];

  expect(await differs({ run: 'pip install pytest-github-actions' }, { ...commit, ...matrix })).toBe(false);
  expect(await differs({ uses: 'actions/cache@v4', with: { key: '${{ github.sha }}' } }, commit)).toBe(false);
  expect(await differs({ run: 'pip install x==$GITHUB_SHA' }, commit)).toBe(true);
  expect(await differs({ run: 'pip install x' }, commit, { env: { V: '${{ github.sha }}' } })).toBe(true);
  expect(await differs({ run: "pip install ${{ steps.a.outputs.b && GitHub['sha'] }}" }, commit)).toBe(true);
  expect(await differs({ if: 'steps.a.outputs.b && matrix.db', run: 'pip install x' }, matrix)).toBe(true);
});

test.each([
  [[{ run: 'uv python install 3.10 3.11' }], {}, ['3.10', '3.11']],
  [[{ run: 'uvx --with=tox-uv tox -e py39,py313t-tests\npip install django==3.9' }], {}, ['3.9', '3.13t']],
  [[{ run: 'uv sync', env: { UV_PYTHON: '3.14' } }], { '.python-version': '3.9' }, ['3.14']],
  [[{ run: 'uv sync', 'working-directory': 'api' }], { 'api/.python-version': '3.9\n' }, ['3.9']],
  [[{ run: 'uv sync' }], { 'pyproject.toml': '[project]\nrequires-python = ">=3.13,<3.15"' }, ['3.14']],
  [[{ run: 'uv sync' }], { 'pyproject.toml': '[project]\nrequires-python = ">=3.9"' }, []],
])('the Pythons of %j with %j are foreseen', async (steps, files, versions) => {
  expect((await planOf([CHECKOUT, ...steps], { files })).likelyPythons).toEqual(versions);
});

test('only a job that uses the engine asks for it', async () => {
  const needs = async (run: string) => (await planOf([{ run }])).needsEngine;

  expect(await needs('ls docker\npip install docker pytest')).toBe(false);
  expect(await needs('until docker info; do sleep 1; done')).toBe(true);
  expect(await needs('./prepare ${{ job.services.db.id }}')).toBe(true);
});

test('what cannot run as in CI is named before anything runs', async () => {
  const jobs: [steps: object[], reason: string | undefined, more?: object][] = [
    [[{ uses: 'docker://alpine' }], 'docker://alpine'],
    [[{ uses: './node' }], 'only a composite action'],
    [[{ uses: './loop' }], 'nest deeper'],
    [[{ ...CHECKOUT, with: { 'sparse-checkout': 'src' } }], '"sparse-checkout"'],
    [[{ ...CHECKOUT, with: { repository: 'other/project' } }], 'another repository'],
    [[{ ...CHECKOUT, with: { ref: 'main' } }], 'not this change'],
    [[{ uses: 'actions/setup-python@v5', with: { 'python-version': 'pypy3.10' } }], 'pypy3.10'],
    [[{ run: 'docker compose up -d' }], 'docker compose'],
    [[{ run: 'docker run --rm \\\n  -v "$PWD:/src" linter' }], 'mounts a folder'],
    [[{ run: 'true' }], 'python:3.12-alpine', { container: 'python:3.12-alpine' }],
    [[{ uses: 'someone/unknown@v1', if: "github.event_name == 'push'" }], undefined],
    [[{ uses: 'someone/unknown@v1', if: 'failure()' }], undefined],
    [[{ uses: 'Codecov/Codecov-Action@v5', with: { anything: 'goes' } }], undefined],
  ];
  const table = jobs.map(([steps, , more], index) => [
    `job${index}`,
    { 'runs-on': 'ubuntu-latest', steps: [CHECKOUT, ...steps], ...more },
  ]);
  const { root } = changeOf({
    [CI]: workflowOf(Object.fromEntries(table)),
    'node/action.yml': 'runs: { using: node20, main: index.js }',
    'loop/action.yml': 'runs: { using: composite, steps: [{ uses: ./loop }] }',
  });
  const listed = await listJobs({ project: root });

  for (const [index, [, reason]] of jobs.entries()) {
    const job = listed.jobs.find(({ name }) => name === `ci.yml#job${index}`);
    expect(job).toMatchObject(
      reason ? { status: 'not-covered', reason: expect.stringContaining(reason) } : { selected: true },
    );
  }
});

test('a job shares its install with one that gets the same inputs from its matrix', async () => {
  const keyWith = async (version: string) => {
    const step = { uses: 'actions/setup-python@v5', with: { 'python-version': version } };
    const plan = await planOf([step], { matrix: { python: '3.12', older: '3.11' } });
    return keyOf(plan, plan.steps, {}, PLATFORM);
  };

  expect(await keyWith('${{ matrix.python }}')).toEqual(await keyWith('3.12'));
  expect(await keyWith('${{ matrix.older }}')).not.toEqual(await keyWith('3.12'));
});

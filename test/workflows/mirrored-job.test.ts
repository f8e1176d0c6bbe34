import { expect, test } from 'vitest';
import { mirroredJob } from '../../src/workflows/mirrored-job.ts';
import { CI, filesOf, type Tree, workflowOf } from './support.ts';

const read = (workflow: string, tree: Tree = {}) =>
  mirroredJob(filesOf({ ...tree, [CI]: workflow }), { job: 'ci.yml#unit' });

test("gives the workflow's name and the job's id", async () => {
  expect(await read(`name: Tests\n${workflowOf([])}`)).toMatchObject({
    workflow: { file: CI, name: 'Tests' },
    id: 'unit',
  });
  expect((await read(workflowOf([])))?.workflow.name).toBe(CI);
});

test('gives nothing for a job that cannot be read', async () => {
  expect([await read('jobs: ['), await read('jobs: {}'), await mirroredJob(filesOf({}), {})]).toEqual(
    Array(3).fill(undefined),
  );
});

test.each([
  ['pull_request', {}, true],
  ['[push, pull_request]', {}, true],
  ['{ pull_request: { branches: [main] } }', { if: '!github.event.pull_request.draft' }, true],
  ['[push, pull_request]', { if: "github.event_name == 'push'" }, false],
  ['[push, pull_request_target]', {}, false],
  ['workflow_call', {}, false],
])('on: %s with %j', async (on, job, expected) => {
  expect((await read(`on: ${on}\n${workflowOf([], job)}`))?.isOnPullRequest).toBe(expected);
});

test('a reusable workflow runs on what its caller does', async () => {
  const tree = { '.github/workflows/all.yml': `on: pull_request\njobs: { a: { uses: ./${CI} } }` };
  expect((await read(`on: workflow_call\n${workflowOf([])}`, tree))?.isOnPullRequest).toBe(true);
});

test.each([
  [{}, { depth: 1, tags: false }],
  [{ 'fetch-depth': 0 }, { depth: 0, tags: true }],
  [
    { 'fetch-depth': 5, 'fetch-tags': true },
    { depth: 5, tags: true },
  ],
  [
    { 'fetch-depth': 0, repository: 'a/b', ref: 'b'.repeat(40) },
    { depth: 1, tags: false },
  ],
])('a checkout with %j', async (inputs, history) => {
  const computed = { strategy: { matrix: '${{ fromJSON(needs.a.outputs.b) }}' } };
  expect((await read(workflowOf([{ uses: 'actions/checkout@v4', with: inputs }], computed)))?.history).toEqual(history);
});

test.each<[string, string | undefined, object?]>([
  ['pip install .\npytest', undefined],
  ['uv sync\nuv run --locked pytest', 'update'],
  ['uv sync --locked\nuv run pytest', 'fail'],
  ['uv sync --frozen\nuv run pytest', 'update'],
  ['uv sync --frozen\nuv run --no-sync pytest\nuv run coverage xml', 'ignore'],
  ['uv run --frozen pytest\nuv lock --check', 'fail'],
  ['uv run --with six --locked tox', 'fail'],
  ['uv run pytest', 'ignore', { env: { UV_FROZEN: 'true' } }],
])('a stale lock with %j: %s', async (script, expected, job = {}) => {
  expect((await read(workflowOf([script], job)))?.staleLock).toBe(expected);
});

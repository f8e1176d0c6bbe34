import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, check, jobWith, projectWith, runJob, UV } from './support.ts';

const upload = (inputs: object) => ({ uses: 'actions/upload-artifact@v4', with: inputs });
const download = (inputs: object) => ({ uses: 'actions/download-artifact@v4', with: inputs });
const python = (inputs: object) => ({ id: 'python', uses: 'actions/setup-python@v5', with: inputs });
const isPython = (command: string, version: string) => ({ run: `${command} -V | grep -F 'Python ${version}.'` });

test('the workspace is empty until the checkout, which has the history and the place that it asks for', async () => {
  const project = projectWith(
    {
      shallow: jobWith([CHECKOUT, { run: 'test "$(git rev-list --count HEAD)$(git tag)$(git status -s)" = 1' }]),
      deep: jobWith([
        { ...CHECKOUT, with: { 'fetch-depth': 0 } },
        { run: 'git describe --tags | grep ^v1-; git diff --name-only origin/main | grep edited.txt' },
      ]),
      elsewhere: jobWith([
        { run: 'test -z "$(ls -A)"' },
        { ...CHECKOUT, with: { path: 'code' } },
        { run: 'test "$(ls -A)" = code; git -C code ls-files | grep -x file' },
      ]),
      twice: jobWith([CHECKOUT, { run: 'echo x | tee file >new' }, CHECKOUT, { run: 'test ! -e new -a ! -s file' }]),
    },
    { file: '' },
  );
  project.git('tag', 'v1');
  const { job } = await check(project);

  for (const id of ['shallow', 'deep', 'elsewhere', 'twice']) expect(job(id).outcome, id).toBe('passed');
});

test('artifacts pass between jobs, by the rules of upload-artifact, and come back to the user', async () => {
  const { job } = await check(
    projectWith({
      build: jobWith([
        { run: 'mkdir -p out/deep; touch out/a out/deep/b out/skip.tmp out/.hidden .coverage.1; chmod +x out/a' },
        upload({ name: 'files', path: 'out\n!**/*.tmp' }),
        upload({ name: 'data-1', path: '.coverage.*', 'include-hidden-files': true }),
        upload({ name: 'nothing', path: 'missing' }),
      ]),
      use: jobWith(
        [
          download({ name: 'files', path: 'got' }),
          download({ pattern: 'data-*', 'merge-multiple': true }),
          download({ path: 'all' }),
          { run: 'test "$(find got -type f | sort | xargs)" = "got/a got/deep/b"; test ! -x got/a' },
          { run: 'test -f .coverage.1 -a "$(ls all | xargs)" = "data-1 files"' },
          upload({ name: 'files', path: 'got' }),
          { ...upload({ path: 'missing', 'if-no-files-found': 'error' }), if: 'always()' },
        ],
        { needs: 'build' },
      ),
    }),
  );

  expect(job('build').outcome).toBe('passed');
  expect(job('use').statuses, job('use').outcome).toEqual([...Array(5).fill('passed'), 'failed', 'failed']);
  expect(existsSync(path.join(job('build').artifacts, 'files', 'uploads', 'files', 'deep', 'b'))).toBe(true);
});

test('the machine has what jobs take for granted', async () => {
  const job = await runJob([
    {
      run: 'for name in g++ make pkg-config jq zip less ssh pipx pip node npm psql pg_dump; do command -v $name; done',
    },
    { run: "echo '#include <libpq-fe.h>\nint main() {}' | gcc -x c - $(pkg-config --cflags --libs libpq) && ./a.out" },
    isPython('python', '3.12'),
    { run: 'sudo apt-get install hello && hello' },
  ]);

  expect(job.outcome).toBe('passed');
});

test('each way to ask for a Python gives that one', async () => {
  const { job } = await check(
    projectWith(
      {
        several: jobWith([
          python({ 'python-version': '3.12\n>=3.9 <3.12' }),
          isPython('python', '3.11'),
          isPython('python3.12', '3.12'),
          { run: 'test "Python ${{ steps.python.outputs.python-version }}" = "$(python -V)"' },
        ]),
        file: jobWith([CHECKOUT, python({ 'python-version-file': '.python-version' }), isPython('python', '3.11')]),
        uv: jobWith([
          CHECKOUT,
          UV,
          { run: 'uv python install' },
          isPython('uv run --managed-python python', '3.11'),
          isPython('uv run --python 3.12 python', '3.12'),
        ]),
        container: jobWith([isPython('python', '3.11'), { run: 'test -z "${BASH_VERSION:-}"' }], {
          container: 'python:3.11-slim',
        }),
      },
      { '.python-version': '3.11\r\n' },
    ),
  );

  for (const id of ['several', 'file', 'uv', 'container']) expect(job(id).outcome, id).toBe('passed');
});

test('uv gets a Python that nothing foretold, and never another in place of one that we lack', async () => {
  const { job } = await check(
    projectWith({
      late: jobWith([UV, { run: 'uv venv --python "3.$((10 + 1))"' }, isPython('.venv/bin/python', '3.11')]),
      pypy: jobWith([UV, { run: 'uv run --python pypy3.10 python -V || true' }]),
      future: jobWith([python({ 'python-version': '3.99' })]),
    }),
  );

  expect(job('late').outcome).toBe('passed');
  expect(job('pypy').outcome).toBe('not-covered: Python "pypy3.10" cannot be supplied here');
  expect(job('future').outcome).toBe('not-covered: Python "3.99" cannot be supplied here');
});

test('services answer on their published port, under their name, and to docker exec', async () => {
  const postgres = { image: 'postgres:16', env: { POSTGRES_PASSWORD: 'word' }, ports: [5432] };
  const query = (address: string) => ({ run: `psql postgresql://postgres:word@${address}/made -c 'select 1'` });
  const steps = [
    { run: 'docker exec ${{ job.services.db.id }} createdb -U postgres made' },
    query('localhost:${{ job.services.db.ports[5432] }}'),
    query('db:5432'),
    { uses: 'supercharge/redis-github-action@1.8.0', with: { 'redis-version': 7, 'redis-port': 6380 } },
    { run: "printf 'PING\\r\\n' | nc -q1 localhost 6380 | grep PONG" },
  ];
  const { job } = await check(projectWith({ test: jobWith(steps, { services: { db: postgres } }) }), [
    '--allow-docker',
  ]);

  expect(job('test').outcome).toBe('passed');
});

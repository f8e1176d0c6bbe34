import { expect, test } from 'vitest';
import { GO_VERSION } from '../servers/upstreams.ts';
import { CHECKOUT, check, jobWith, projectWith, runJob } from './support.ts';

test('setup actions give their tool in the version that is asked for', async () => {
  const job = await runJob(
    [
      CHECKOUT,
      { uses: 'astral-sh/setup-uv@v6', with: { 'activate-environment': true } },
      { uses: 'snok/install-poetry@v1', with: { version: '2.1.3', 'virtualenvs-in-project': true } },
      { uses: 'pdm-project/setup-pdm@v4', with: { 'python-version': '3.12', 'update-python': false } },
      { uses: 'pnpm/action-setup@v4' },
      { uses: 'actions/setup-node@v4', with: { 'node-version-file': '.nvmrc' } },
      { uses: 'actions/setup-go@v5', with: { 'go-version-file': 'go.mod' } },
      { uses: 'taiki-e/install-action@just' },
      { run: 'uv -V | grep -F "uv 0.8.0"; test "$(command -v python)" = "$PWD/.venv/bin/python"' },
      { run: 'poetry -V | grep -F 2.1.3; poetry config virtualenvs.in-project | grep true; pdm -V; just -V' },
      { run: `pnpm -v | grep -Fx 9.15.9; node -v | grep ^v22; go version | grep -F go${GO_VERSION}` },
    ],
    {},
    {
      'uv.toml': 'required-version = "==0.8.0"\n',
      'package.json': '\uFEFF{ "packageManager": "pnpm@9.15.9" }',
      '.nvmrc': 'lts/jod\n',
      'go.mod': `module example\n\ngo ${GO_VERSION}\n`,
    },
  );

  expect(job.outcome).toBe('passed');
});

test('actions that check fail for what they find', async () => {
  const hook = { id: 'todo', name: 'no TODO', language: 'pygrep', entry: 'TODO', files: 'py$' };
  const always = (uses: string, inputs: object = {}) => ({ uses, with: inputs, if: 'always()' });
  const job = await runJob(
    [
      CHECKOUT,
      always('astral-sh/ruff-action@v3', { src: 'good' }),
      always('astral-sh/ruff-action@v3'),
      always('psf/black@stable', { src: 'good' }),
      always('psf/black@stable'),
      always('pre-commit/action@v3.0.1', { extra_args: '--files good/app.py' }),
      always('pre-commit/action@v3.0.1'),
      always('re-actors/alls-green@release/v1', { jobs: '{"a": {"result": "skipped"}}', 'allowed-skips': 'a, b' }),
      always('re-actors/alls-green@release/v1', { jobs: '{"a": {"result": "skipped"}}' }),
    ],
    {},
    {
      'good/app.py': 'print("fine")\n',
      'bad.py': 'import   os  # TODO\n',
      '.pre-commit-config.yaml': JSON.stringify({ repos: [{ repo: 'local', hooks: [hook] }] }),
    },
  );

  expect(job.statuses.slice(1), job.outcome).toEqual(Array(4).fill(['passed', 'failed']).flat());
  expect(job.outcome).toMatch(/F401.*would reformat.*no TODO/s);
});

test('paths-filter says which groups the change touches', async () => {
  const filters = "text: ['*.txt', docs/**]\ncode:\n  - '**/*.py'\n";
  const said = '${{ steps.f.outputs.text }} ${{ steps.f.outputs.code }} ${{ steps.f.outputs.changes }}';
  const steps = [{ id: 'f', uses: 'dorny/paths-filter@v3', with: { filters } }, { run: `echo 'said ${said}'` }];
  const { job } = await check(projectWith({ test: jobWith(steps) }, { 'app.py': '' }));

  expect(job('test').output).toContain('said true false ["text"]');
});

import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { CheckReceipt } from '../../src/report/check-receipt.ts';
import { advanceBase, CHECKOUT, CI, changeOf, jobOf, workflowOf } from '../check/support.ts';
import { type CliOptions, contract, printed, runIn } from '../support/cli.ts';
import { REQUIREMENTS } from '../support/project.ts';
import type { Files, TestRepository } from '../support/repository.ts';
import { contractOnTerminal, warmHome } from '../support/terminal.ts';

/** The tests take turns in one folder, so that only the first pays for installing pytest. */
function projectOf(jobs: object, files: Files = {}, edits?: Files): TestRepository {
  const root = path.join(`${process.env.TEST_PROJECTS_FOLDER}`, 'check');
  rmSync(root, { recursive: true, force: true });
  return changeOf({ [CI]: workflowOf(jobs), 'requirements.txt': REQUIREMENTS, ...files }, edits, root);
}

async function check({ root }: TestRepository, args: string[] = [], env?: CliOptions['env']) {
  const { exitCode, receipt, log } = await runIn(root, ['check', ...args], env);
  const verdicts = Object.fromEntries(receipt.suites.map(({ label, verdict }) => [label, verdict]));
  return { exitCode, receipt: receipt as CheckReceipt, log, verdicts };
}

const pytestJob = (command: string) => ({
  'runs-on': 'ubuntu-latest',
  steps: [
    CHECKOUT,
    { uses: 'actions/setup-python@v5', with: { 'python-version': '3.12' } },
    { run: 'pip install -r requirements.txt' },
    { name: 'Test', run: command },
  ],
});
const producing = (outputs: Record<string, string>) => ({
  'runs-on': 'ubuntu-latest',
  outputs: Object.fromEntries(Object.keys(outputs).map((name) => [name, `\${{ steps.out.outputs.${name} }}`])),
  steps: [
    {
      id: 'out',
      run: Object.entries(outputs)
        .map(([name, value]) => `echo '${name}=${value}' >> $GITHUB_OUTPUT`)
        .join('\n'),
    },
  ],
});
const UNKNOWN = { 'runs-on': 'ubuntu-latest', steps: [{ uses: 'someone/unknown@v1' }] };

test('outputs decide matrices and conditions, and pass through a called workflow', async () => {
  const called = workflowOf(
    { inner: producing({ word: '${{ inputs.size }}${{ inputs.unit }}' }) },
    {
      workflow_call: {
        inputs: { size: { type: 'string' }, unit: { type: 'string', default: 'kg' } },
        outputs: { word: { value: '${{ jobs.inner.outputs.word }}' } },
      },
    },
  );
  const project = projectOf(
    {
      plan: producing({ sizes: '[1,2]', docs: 'no' }),
      each: jobOf('test ${{ matrix.size }} -gt 0', {
        needs: 'plan',
        strategy: { matrix: { size: '${{ fromJSON(needs.plan.outputs.sizes) }}' } },
      }),
      docs: jobOf('false', { needs: 'plan', if: "needs.plan.outputs.docs == 'yes'" }),
      call: { uses: './.github/workflows/called.yml', with: { size: 3 } },
      last: jobOf('test ${{ needs.call.outputs.word }} = 3kg', { needs: 'call' }),
      mac: jobOf('false', { 'runs-on': 'macos-14' }),
    },
    { '.github/workflows/called.yml': called },
  );
  const { exitCode, verdicts, receipt, log } = await check(project);
  expect(verdicts, log).toEqual({
    plan: 'passed',
    'each@1': 'passed',
    'each@2': 'passed',
    'call+inner': 'passed',
    last: 'passed',
  });
  expect([exitCode, receipt.suites[1]]).toMatchObject([0, { name: 'ci.yml#each', matrix: { size: 1 } }]);
  expect(log).toMatch(/- mac {2}only in CI: it runs on macos-14/);
  expect(log).toMatch(/Merged with origin\/main \(\w{8}, committed .* ago/);
});

test('a red job skips those that need it, outweighs one that is not covered, and says how to run it alone', async () => {
  const project = projectOf({
    red: jobOf('echo the reason; exit ${{ matrix.status }}', { strategy: { matrix: { status: [0, 7] } } }),
    after: jobOf('true', { needs: 'red' }),
    tidy: jobOf('test ${{ needs.red.result }} = failure', { needs: 'red', if: 'failure()' }),
    odd: UNKNOWN,
  });
  const { exitCode, verdicts, log } = await check(project);
  expect([exitCode, verdicts], log).toEqual([
    1,
    { 'red@0': 'passed', 'red@7': 'failed', tidy: 'passed', odd: 'not-covered' },
  ]);
  expect(log).toMatch(/✗ red@7: .*\n {2}\.github\/workflows\/ci\.yml:7\n(.*\n)*? +the reason\n/);
  expect(log).toContain('- after  skipped: it needs red, which failed');
  const [, label = ''] = /To run only this job: contract check (\S+)/.exec(log) ?? [];
  expect((await check(project, [label])).verdicts).toEqual({ 'red@7': 'failed' });
});

test('a job that may fail fails nothing, and one that cannot run here leaves the run incomplete', async () => {
  const project = projectOf({
    trial: jobOf('false', { 'continue-on-error': true }),
    after: jobOf('true', { needs: 'trial' }),
    engine: jobOf('docker info'),
  });
  const { exitCode, receipt, verdicts, log } = await check(project);
  expect([exitCode, receipt.verdict], log).toEqual([4, 'incomplete']);
  expect(verdicts).toEqual({ trial: 'failed', after: 'passed', engine: 'not-covered' });
  expect(log).toContain('--allow-docker');
});

test('a matrix that an output spoils fails its job', async () => {
  const project = projectOf({
    plan: producing({ sizes: 'not JSON' }),
    each: jobOf('true', { needs: 'plan', strategy: { matrix: '${{ fromJSON(needs.plan.outputs.sizes) }}' } }),
  });
  expect(await check(project)).toMatchObject({ exitCode: 1, verdicts: { plan: 'passed', each: 'failed' } });
});

test('a run of no job says so, and is green only if CI would start none', async () => {
  const filtered = { [CI]: workflowOf({ a: jobOf() }, { pull_request: { paths: ['src/**'] } }) };
  const outcomes = [
    await check(projectOf({}, filtered)),
    await check(projectOf({}, filtered, {})),
    await check(projectOf({ a: jobOf('true', { 'runs-on': 'windows-2022' }) })),
    await check(projectOf({}, { [CI]: workflowOf({ a: jobOf() }, 'push') })),
    await check(projectOf({}, { [CI]: workflowOf({ a: jobOf() }, 'push') }), ['a']),
  ];
  expect(outcomes.map(({ exitCode }) => exitCode)).toEqual([0, 4, 4, 4, 4]);
  for (const { log } of outcomes) expect(log).toMatch(/No job ran in .*$/);
});

test('jobs see the merge, and a branch name is no command on the host', async () => {
  const project = projectOf({ one: jobOf('echo "${{ github.head_ref }}"; test $(ls migrations | wc -l) = 1') }, {}, {});
  advanceBase(project, { 'migrations/2-theirs': '' });
  project.write({ 'migrations/2-ours': '' }).git('switch', '--quiet', '--create', '$(touch${IFS}marker)');
  expect([(await check(project)).exitCode, (await check(project, ['--no-merge'])).exitCode]).toEqual([1, 0]);
  expect(project.git('status', '--porcelain')).toBe('?? migrations/');
});

test('the job that was quicker last time starts first', async () => {
  const project = projectOf({ slow: jobOf('sleep 3'), brief: jobOf() });
  const env = warmHome();
  const order = async () => (await check(project, ['--jobs', '1'], env)).log.match(/(?<=^… )(slow|brief)$/gm);
  await order();
  expect(await order()).toEqual(['brief', 'slow']);
});

const TESTS = `import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_old(n): raise KeyError("old")
def test_value(): assert open("value").read() == "good"
@pytest.mark.parametrize("n", [1, 2, 3])
def test_gpu(n): pytest.skip("needs a GPU")
`;

test('--compare tells new failures from those of the base, and skips are counted by reason', async () => {
  const project = projectOf(
    { unit: pytestJob('pytest'), lint: jobOf('grep good value') },
    { 'test_a.py': TESTS, value: 'good' },
    { value: 'bad', 'test_b.py': 'def test_added(): 1 / 0\n' },
  );
  const { receipt, log } = await check(project, ['--compare']);
  const [unit, lint] = receipt.suites;
  expect(
    unit?.cases.flatMap(({ id, base }) => (base ? `${id} ${base}` : [])),
    log,
  ).toEqual([
    'test_a.py::test_old[1] failed',
    'test_a.py::test_old[2] failed',
    'test_a.py::test_value passed',
    'test_b.py::test_added absent',
  ]);
  expect([unit?.steps.at(-1)?.base, lint?.steps.at(-1)?.base]).toEqual(['failed', 'passed']);
  expect(log).toMatch(/test_old\[1\].*KeyError.*\(also on base\)\n.*1 more/);
  expect(log).toMatch(/✗ lint: .*\(new\)/);
  expect(log).toMatch(/3 skipped: .*needs a GPU/);
});

test('Ctrl-C keeps the results so far, and names the case that was running', async () => {
  const tests =
    'import time\ndef test_first(): pass\ndef test_stuck():\n    time.sleep(1)\n    print("waiting", flush=True)\n    time.sleep(600)\n';
  const project = projectOf({ unit: pytestJob('pytest -s') }, { 'test_a.py': tests });
  const running = contract(['check', 'unit', '--json'], { cwd: project.root });
  await printed(running, 'waiting');
  running.kill('SIGINT');
  const { exitCode, stdout, stderr } = await running;
  expect([exitCode, JSON.parse(stdout).suites[0].cases[0].outcome]).toEqual([130, 'passed']);
  expect(stderr).toContain('Still running: test_a.py::test_stuck');
});

test('a required suite that the LangBot profile lacks runs as its job, with telemetry off', async () => {
  const job = jobOf('echo --required-suite ${{ matrix.suite }} $TELEMETRY_ENABLED', {
    strategy: { matrix: { suite: ['postgres', 'session_summary'] } },
  });
  const project = projectOf(
    { contracts: job },
    {
      'pyproject.toml': '[project]\nname = "langbot"\n',
      'tests/utils/required_suites.py': "REQUIRED_CONTRACTS = {\n    'session_summary': {},\n    'nowhere': {},\n}\n",
    },
  );
  const { exitCode, receipt, suite, log } = await runIn(project.root, ['session_summary', 'nowhere']);
  expect([exitCode, ...receipt.suites.map(({ verdict }) => verdict)], log).toEqual([4, 'passed', 'not-covered']);
  expect(readFileSync(path.join(suite.artifacts, 'output.log'), 'utf8')).toContain('session_summary false');
});

test('shell and watch take a job, without merging', async () => {
  const project = projectOf({ one: jobOf('test ! -e theirs && grep good value') }, { value: 'good' }, {});
  advanceBase(project, { theirs: '' });
  const shell = await contract(['shell', 'one', 'ls', 'value', 'theirs'], { cwd: project.root });
  expect([shell.exitCode, shell.stdout], shell.stderr).toEqual([2, 'value']);
  const watching = contract(['watch', 'ci.yml#one'], { cwd: project.root });
  expect(await printed(watching, 'Watching')).toMatch(/one passed/);
  project.write({ value: 'bad' });
  expect(await printed(watching, 'Watching')).toMatch(/one failed/);
  watching.kill('SIGINT');
  await watching;
});

test('a terminal gets a live table, and a shell where a job failed', async () => {
  const project = projectOf({ lint: jobOf('sleep 1; echo left > trace; false'), unit: jobOf() });
  const terminal = contractOnTerminal(['check', '--shell-on-failure'], { cwd: project.root, env: {} });
  await terminal.waitFor(/lint +running.*\n +unit +waiting/);
  await terminal.answer('Leave it with', 'cat trace; exit\r');
  await terminal.waitFor(/left\n/);
  await terminal.waitFor('1 job failed, 1 passed');
  expect(await terminal.exitCode).toBe(1);
});

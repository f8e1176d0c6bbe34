import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { CHECKOUT, CI, check, jobWith, projectWith, runJob } from './support.ts';

test("steps get GitHub's shells, folders and variables, and leave theirs for later steps", async () => {
  const steps = [
    CHECKOUT,
    { name: 'No pipefail without a shell', run: 'false | true; test "$PWD" = "$GITHUB_WORKSPACE/sub"' },
    { id: 'strict', shell: 'bash', run: 'false | true', 'continue-on-error': true },
    { run: 'test "${{ steps.strict.outcome }} ${{ steps.strict.conclusion }}" = "failure success"' },
    { shell: 'python', 'working-directory': '.', run: 'import os\nassert os.path.isdir("sub")' },
    { shell: 'perl -w {0}', run: 'exit($ENV{LEVEL} eq "job" ? 0 : 1)' },
    {
      id: 'first',
      run: `printf 'LEVEL=file\\nLINES<<END\\na=1\\n\\nb\\nEND\\nGITHUB_JOB=other\\n' >>"$GITHUB_ENV"
        echo 'word=a=b' >>"$GITHUB_OUTPUT"; echo '::set-output name=old::50%25'
        mkdir ~/bin; printf '#!/bin/sh\\necho mine' >~/bin/python; chmod +x ~/bin/python; echo ~/bin >>"$GITHUB_PATH"
        echo '# Title' >>"$GITHUB_STEP_SUMMARY"; test "$LEVEL" = job`,
    },
    {
      run: `test "$LEVEL \${{ env.LEVEL }} $(python) $GITHUB_JOB $LINES" = "$(printf 'file file mine test a=1\\n\\nb')"`,
    },
    {
      env: { LEVEL: 'step' },
      run: 'test "$LEVEL ${{ steps.first.outputs.word }} ${{ steps.first.outputs.old }}" = "step a=b 50%"',
    },
    {
      run: 'test "$(jq -r .pull_request.base.ref "$GITHUB_EVENT_PATH") $CI $GITHUB_SHA" = "main true $(git rev-parse HEAD)"',
    },
    { run: 'test -z "${VIRTUAL_ENV:-}${UV_PYTHON:-}$(command -v uv)${{ secrets.TOKEN }}"; touch "$RUNNER_TEMP/file"' },
    { shell: 'bash -el {0}', run: 'test "$(python)" = mine' },
    { run: 'sleep 600 & echo $! >/tmp/server' },
    { run: 'kill -0 "$(cat /tmp/server)"' },
  ];
  const more = { env: { LEVEL: 'job' }, defaults: { run: { 'working-directory': 'sub' } } };
  const job = await runJob(steps, more, { 'sub/file': '' });

  expect(job.outcome).toBe('passed');
  expect(job.statuses).toEqual(steps.map(() => 'passed'));
  expect(readFileSync(path.join(job.artifacts, 'summary.md'), 'utf8')).toBe('# Title\n');
});

test('after a failure only the steps that ask for it run, and the problem has the line and the last output', async () => {
  const project = projectWith({
    test: jobWith([
      { if: "runner.os == 'Windows'", uses: 'someone/unknown@v1' },
      { name: 'Lint ${{ runner.os }}', run: 'echo "app.py:1: unused import"; exit 3' },
      { run: 'echo never' },
      { if: 'failure()', uses: 'someone/chat-message@v1' },
      { if: "always() && job.status == 'failure'", run: 'echo tidied' },
    ]),
  });
  const { job, exitCode } = await check(project);
  const lines = readFileSync(project.path(CI), 'utf8').split('\n');
  const line = lines.findIndex((text) => text.includes('name: Lint')) + 1;

  expect(exitCode).toBe(1);
  expect(job('test').statuses).toEqual(['skipped', 'failed', 'not-run', 'not-run', 'passed']);
  expect(job('test').steps[1]).toMatchObject({ name: 'Lint Linux', exitCode: 3, file: CI, line });
  expect(job('test').problems).toMatchObject([
    { code: 'step', line, message: expect.stringContaining('unused import') },
  ]);
});

test('what fails a step in CI without an exit status fails it here', async () => {
  const faults = [
    { run: 'echo no-sign >>"$GITHUB_ENV"' },
    { run: 'echo "A<<END" >>"$GITHUB_OUTPUT"' },
    { run: 'echo "::set-env name=A::b"' },
    { run: 'true', 'working-directory': 'missing' },
    { run: 'true', shell: 'perl' },
    { run: "echo ${{ fromJSON('{') }}" },
    { run: "trap 'exit 0' INT; sleep 60 & wait", 'timeout-minutes': '${{ 0.01 }}' },
    { uses: './missing' },
  ];
  const job = await runJob(faults.map((step) => ({ ...step, if: 'always()' })));

  expect(job.verdict).toBe('failed');
  expect(job.statuses).toEqual(faults.map(() => 'failed'));
});

test("a job's time limit ends it", async () => {
  const job = await runJob([{ run: 'sleep 60', 'continue-on-error': true }], { 'timeout-minutes': '${{ 0.01 }}' });

  expect(job.outcome).toBe('failed: the job ran past its 0.01 minutes');
});

test('hashFiles reads the workspace as it is at that step', async () => {
  const digest =
    'cat a.txt deep/b.txt >/dev/null; for f in a.txt deep/b.txt; do openssl sha256 -binary $f; done | sha256sum';
  const job = await runJob(
    [
      CHECKOUT,
      { run: 'echo changed >a.txt' },
      { run: `test "\${{ hashFiles('**/*.txt', '!c.txt', '!edited.txt') }}  -" = "$(${digest})"` },
      { if: "hashFiles('missing/**', '/etc/passwd') != ''", run: 'false' },
    ],
    {},
    { 'a.txt': 'a', 'deep/b.txt': 'b', 'c.txt': 'c' },
  );

  expect(job.outcome).toBe('passed');
  expect(job.statuses[3]).toBe('skipped');
});

test('a mask hides its value in the log, the receipt and the summary', async () => {
  const project = projectWith({
    test: jobWith([
      { run: 'value=$(echo terces-a-si-siht | rev); echo "::add-mask::$value"; echo "VALUE=$value" >>"$GITHUB_ENV"' },
      { run: 'echo "saw $VALUE" | tee "$GITHUB_STEP_SUMMARY"; false' },
    ]),
  });
  const { job, receipt, log } = await check(project);
  const summary = readFileSync(path.join(job('test').artifacts, 'summary.md'), 'utf8');

  expect(job('test').output).toContain('saw ***');
  expect([job('test').output, summary, log, JSON.stringify(receipt)].join()).not.toContain('this-is-a-secret');
});

test('a composite action has its own inputs, steps and outputs, and a failure names its line', async () => {
  const action = {
    inputs: { word: { default: 'default' }, status: { default: '0' } },
    outputs: { said: { value: '${{ steps.inner.outputs.said }}' } },
    runs: {
      using: 'composite',
      steps: [
        {
          id: 'inner',
          shell: 'bash',
          run: 'echo "said=${{ inputs.word }} $OUTER $(cat "$GITHUB_ACTION_PATH/data")" >>"$GITHUB_OUTPUT"',
        },
        {
          name: 'Inner exit',
          shell: 'sh',
          run: 'test -f ${{ github.action_path }}/data -a -d .github; exit ${{ inputs.status }}',
        },
      ],
    },
  };
  const file = '.github/actions/say/action.yml';
  const job = await runJob(
    [
      CHECKOUT,
      { id: 'say', uses: './.github/actions/say', env: { OUTER: 'outer' } },
      { run: 'test "${{ steps.say.outputs.said }}${{ steps.inner.outputs.said }}" = "default outer data"' },
      { uses: './.github/actions/say', with: { status: 4 } },
    ],
    { defaults: { run: { 'working-directory': '/tmp' } } },
    { [file]: stringify(action), '.github/actions/say/data': 'data' },
  );

  expect(job.statuses).toEqual(['passed', 'passed', 'passed', 'failed']);
  expect(job.problems).toMatchObject([{ file, message: '"Inner exit" failed: exit status 4' }]);
});

test('what turns out to be missing while the job runs makes it not covered, never green or red', async () => {
  const decide = { id: 'decide', run: 'echo yes=true >>"$GITHUB_OUTPUT"' };
  const { job, exitCode } = await check(
    projectWith({
      action: jobWith([decide, { if: 'steps.decide.outputs.yes', uses: 'someone/unknown@v1' }]),
      program: jobWith([{ run: 'cargo build' }]),
    }),
  );

  expect(exitCode).toBe(4);
  expect(job('action').outcome).toMatch(/^not-covered: it uses someone\/unknown/);
  expect(job('program').outcome).toMatch(/^not-covered: it runs cargo/);
});

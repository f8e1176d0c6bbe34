import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { contract, printed } from '../support/cli.ts';
import { expectNothingRunning } from '../support/containers.ts';
import { configOf, createProject } from '../support/project.ts';
import type { Files } from '../support/repository.ts';

const WAITING = 'Watching for changes';

function watch(files: Files, ...args: string[]) {
  const project = createProject(files);
  const run = contract(['watch', 'unit', ...args], { cwd: project.root });
  onTestFinished(() => void run.kill());
  const after = (edits: Files, until: string | RegExp = WAITING) => {
    const output = printed(run, until);
    project.write(edits);
    return output;
  };
  return { project, run, after };
}

const testOf = (body: string) => ({
  'test_edit.py': `import pathlib, time, pg8000.native\ndef test_edit():\n    ${body}\n`,
});

test('each change gets a verdict from a fresh workspace and database', async () => {
  const fresh =
    'pathlib.Path("mark").touch(exist_ok=False); pg8000.native.Connection("postgres").run("create table t ()")';
  const config = configOf('args = ["-s"]\nservices = ["db"]\n[services.db]\npostgres = "16"\nextensions = ["vector"]');
  const { project, run, after } = watch({
    'contracts.toml': config,
    '.gitignore': 'build/\n',
    ...testOf(`${fresh}; assert 1`),
  });
  expect(await after({})).toContain('unit passed');
  expect(await after(testOf(`${fresh}; assert 0`))).toContain('unit failed');
  // Back to what the image holds, while the standby holds the edit.
  expect(await after(testOf(`${fresh}; assert 1`))).toContain('unit passed');

  const next = printed(run, WAITING);
  project.write({ 'build/output.txt': 'ignored' });
  expect(await Promise.race([next, sleep(1500, 'no run')])).toBe('no run');

  await after(testOf('print("began", flush=True); time.sleep(600)'), 'began');
  expect(await after(testOf(`${fresh}; assert 2`))).toContain('unit passed');

  expect(await after({ 'contracts.toml': '[suites' })).toContain('contracts.toml:1');
  expect(await after({ 'contracts.toml': config })).toContain('unit passed');

  run.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  await expectNothingRunning(run.pid);
  const runs = readdirSync(project.path('.contract')).filter((name) => name !== '.gitignore');
  expect(runs.map((name) => readdirSync(project.path(`.contract/${name}`)).includes('receipt.json'))).toEqual(
    Array(5).fill(true),
  );
});

test('a filter gives `partial`, and a changed requirement is installed', async () => {
  const files = {
    'requirements.txt': 'pytest\n',
    'test_two.py': 'def test_six():\n    import six\ndef test_red():\n    assert False\n',
  };
  const { after } = watch(files, '--', '-k', 'six');
  expect(await after({})).toContain('unit failed');
  const output = await after({ 'requirements.txt': 'pytest\nsix\n' });
  expect(output).toContain('install requirements.txt');
  expect(output).toContain('unit partial');
});

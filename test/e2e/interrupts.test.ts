import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { serveRepository } from '../sources/server.ts';
import { contract, printed, runIn } from '../support/cli.ts';
import { containersOf, expectNothingRunning } from '../support/containers.ts';
import { pythonServiceImage } from '../support/images.ts';
import { configOf, createProject, PYTHON } from '../support/project.ts';
import { createRepository, type Files } from '../support/repository.ts';

type Run = ReturnType<typeof contract>;

/** Ends one run with Ctrl-C and another with kill -9 once each is in the phase, then requires a third to pass. */
async function interruptTwice(files: Files, isInPhase: (run: Run) => Promise<unknown>, env = {}, repair = () => {}) {
  const { root } = createProject(files);
  const pids = [];
  for (const signal of ['SIGINT', 'SIGKILL'] as const) {
    const run = contract(['unit', '--verbose', '--env', 'PAUSE=600'], { cwd: root, env });
    await isInPhase(run);
    run.kill(signal);
    await expect
      .poll(() => run.exitCode ?? run.signalCode, { timeout: 10_000 })
      .toBe(signal === 'SIGINT' ? 130 : signal);
    expect((await run).all).not.toContain('unit passed');
    await expectNothingRunning(run.pid);
    pids.push(run.pid);
  }
  repair();
  const next = await runIn(root, ['unit'], env);
  expect(next.suite.verdict, next.log).toBe('passed');
  for (const pid of pids) await expect.poll(() => containersOf(pid), { timeout: 10_000 }).toEqual([]);
  return next.receipt.phases.map(({ title }) => title);
}

const after = (text: string | RegExp) => (run: Run) => printed(run, text);

describe('Ctrl-C and kill -9 leave nothing running and nothing half made', () => {
  test('in a toolchain', async () => {
    // A database of a new name makes this image cold on any machine.
    const config = configOf(
      `services = ["db"]\n[services.db]\npostgres = "16"\nextensions = ["vector"]\ndatabases = ["${randomUUID()}"]`,
    );
    expect(await interruptTwice({ 'contracts.toml': config }, after('will be owned by'))).toContain(
      'PostgreSQL 16 databases',
    );
  });

  test('in an install', async () => {
    const python = '[python]\nversion = "3.12"\ninstall = ["echo now installing; sleep 2", "uv pip install pytest"]';
    const phases = await interruptTwice({ 'contracts.toml': configOf('', python) }, after('] now installing'));
    expect(phases).toContain('install the project (Python 3.12)');
  });

  test('in a fetch', async () => {
    const source = createRepository({ 'a.txt': randomUUID() });
    const server = await serveRepository(source);
    server.behaviour = 'hang';
    const pin = `[sources.a]\nrepository = "acme/a"\nrevision = "${source.git('rev-parse', 'HEAD')}"`;
    const env = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: `url.${server.url}.insteadOf`,
      GIT_CONFIG_VALUE_0: 'https://github.com/acme/a.git',
    };
    const isFetching = () => expect.poll(() => server.waiting, { timeout: 30_000 }).toBe(1);
    await interruptTwice(
      { 'contracts.toml': configOf(`env = { A = "\${sources.a}" }\n${pin}`) },
      isFetching,
      env,
      () => {
        server.behaviour = 'serve';
      },
    );
    await expect.poll(() => server.waiting, { timeout: 5000 }).toBe(0);
  });

  test('in a build', async () => {
    const files = {
      'contracts.toml': configOf('env = { HI = "${builds.hi}" }\n[builds.hi]\ngo = "1.26.8"\npath = "hi"'),
      'hi/go.mod': 'module hi\n\ngo 1.26\n',
      'hi/main.go': 'package main\n\nfunc main() { println("hi") }\n',
    };
    expect(await interruptTwice(files, after('all modules verified'))).toContain('build hi');
  });

  test('while a service starts', async () => {
    const service = `image = "${await pythonServiceImage()}"\ncommand = ["sh", "-c", "sleep 2; python -m http.server"]\nport = 8000`;
    const isStarting = (run: Run) =>
      expect.poll(() => containersOf(run.pid), { timeout: 30_000 }).toEqual(['running', 'running']);
    await interruptTwice({ 'contracts.toml': configOf(`services = ["web"]\n[services.web]\n${service}`) }, isStarting);
  });

  test('in the tests', async () => {
    const files = {
      'contracts.toml': configOf(
        'args = ["-s"]\nservices = ["db"]\n[services.db]\npostgres = "16"\nextensions = ["vector"]',
        PYTHON,
      ),
      'test_slow.py':
        'import os, time\ndef test_slow():\n    print("began", flush=True)\n    assert not time.sleep(int(os.environ.get("PAUSE", 0)))\n',
    };
    await interruptTwice(files, after('began'));
  });

  test('while artifacts come back', async () => {
    const files = {
      'contracts.toml': configOf('artifacts = ["*.bin"]'),
      'test_big.py':
        'import os\ndef test_big():\n    with open("big.bin", "wb") as file:\n        assert file.truncate(int(os.environ.get("PAUSE", 1)) * 800_000)\n',
    };
    await interruptTwice(files, after('1 passed'));
  });
});

import { chmodSync, mkdtempSync, readdirSync, rmdirSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { contract, printed, runIn } from '../support/cli.ts';
import { containersOf, expectNothingRunning, withEngine } from '../support/containers.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';
import { createAuthority } from './servers/authority.ts';
import { serveFakeEngine } from './servers/fake-engine.ts';
import { freePort } from './servers/listen.ts';
import { serveOverSsh, serveOverTls } from './servers/remote-engine.ts';

const WITH_POSTGRES = {
  'contracts.toml': configOf(
    'services = ["db"]\n[services.db]\npostgres = "16"\nextensions = ["vector"]\ndatabases = ["notes_test"]',
  ),
  'test_db.py': `
import os, time
import pg8000.native

def test_query():
    assert pg8000.native.Connection("postgres").run("select 6 * 7") == [[42]]
    if "STALL" in os.environ:
        print("now stalling", flush=True)
        time.sleep(120)
`,
};

describe.each([
  ['tcp:// with TLS', serveOverTls],
  ['ssh://', serveOverSsh],
])('an engine at %s', (_name, serve) => {
  test('runs a suite with PostgreSQL, and nothing outlives kill -9', async () => {
    const env = await serve();
    const project = createProject(WITH_POSTGRES);
    // An edit, so that input travels too.
    project.write({ 'test_db.py': `${WITH_POSTGRES['test_db.py']}\ndef test_added():\n    assert os.getuid() != 0\n` });
    const { exitCode, suite, log } = await runIn(project.root, ['unit'], env);
    expect(exitCode, log).toBe(0);
    expect(suite.cases.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);

    const run = contract(['unit', '--verbose', '--env', 'STALL=1', '--', '-s'], { cwd: project.root, env });
    await printed(run, 'now stalling');
    await expect.poll(() => containersOf(run.pid), { timeout: 30_000 }).toEqual(['running', 'running']);
    run.kill('SIGKILL');
    await expectNothingRunning(run.pid);
  });
});

test('an engine that only a Docker context names is used, with the certificates of that context', async () => {
  const { DOCKER_HOST, DOCKER_CERT_PATH } = await serveOverTls();
  const env = { DOCKER_CONFIG: temporaryFolder(), DOCKER_HOST: undefined, DOCKER_CONTEXT: undefined };
  const files = ['ca', 'cert', 'key'].map((name) => `${name}=${DOCKER_CERT_PATH}/${name}.pem`);
  const dead = `tcp://127.0.0.1:${await freePort()}`;
  await execa({ env })`docker context create far --docker ${[`host=${DOCKER_HOST}`, ...files].join(',')}`;
  await execa({ env })`docker context create dead --docker host=${dead}`;
  const { root } = createProject();

  await execa({ env })`docker context use far`;
  expect((await runIn(root, ['unit'], env)).exitCode).toBe(0);

  await execa({ env })`docker context use dead`;
  const { exitCode, all } = await contract(['unit'], { cwd: root, env });
  expect(exitCode).toBe(3);
  expect(all).toContain(`${dead} (the Docker context "dead") does not answer`);
});

test('kill -9 during mmdebstrap leaves neither its folders nor its mounts', async () => {
  // The real engine has the base image already.
  const version = await withEngine(({ docker }) => docker.version());
  const DOCKER_HOST = await serveFakeEngine(({ pathname }) => (pathname === '/version' ? version : undefined));
  // Never removed with its content, which may be mounts.
  const TMPDIR = mkdtempSync(path.join(os.tmpdir(), 'contract-bootstrap-'));
  chmodSync(TMPDIR, 0o1777);
  const env = { DOCKER_HOST, TMPDIR, CONTRACT_BASE: 'bootstrap', CONTRACT_HOME: temporaryFolder() };
  const run = contract(['unit', '--verbose'], { cwd: createProject().root, env });
  await printed(run, 'installing remaining packages');
  expect(readdirSync(TMPDIR).join()).toContain('mmdebstrap');
  run.kill('SIGKILL');
  await expect.poll(() => readdirSync(TMPDIR), { timeout: 30_000 }).toEqual([]);
  rmdirSync(TMPDIR);
});

describe('an engine that cannot be used is an error that names it, although another is running', () => {
  const expectRefusal = async (env: { DOCKER_HOST: string } & Record<string, string>, reason: RegExp) => {
    const { exitCode, all } = await contract(['unit'], { cwd: createProject().root, env });
    expect(exitCode).toBe(3);
    expect(all).toContain(`${env.DOCKER_HOST.replace(/\w+@/, '')} (DOCKER_HOST) does not answer`);
    expect(all).toMatch(reason);
  };

  test('a dead socket', () =>
    expectRefusal({ DOCKER_HOST: `unix://${path.join(temporaryFolder(), 'gone.sock')}` }, /ENOENT/));

  test('a certificate from another authority', async () => {
    await expectRefusal(
      { ...(await serveOverTls()), DOCKER_CERT_PATH: (await createAuthority()).folder },
      /certificate/,
    );
  });

  test("a dead ssh server, in ssh's own words", async () => {
    await expectRefusal({ DOCKER_HOST: `ssh://127.0.0.1:${await freePort()}` }, /Connection refused/);
  });
});

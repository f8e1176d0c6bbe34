import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { removeImage } from '../../src/engine/images.ts';
import { baseImage, DEBIAN_IMAGE } from '../../src/images/base.ts';
import { contract, runIn } from '../support/cli.ts';
import { withEngine } from '../support/containers.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { LOGIN, type Registry, serveRegistry } from './servers/registry.ts';
import { withSession } from './servers/session.ts';

let registry: Registry;
beforeAll(async () => {
  registry = await serveRegistry();
});
afterAll(() => registry.close());

// It listens at once, but has its greeting only once it has made /tmp/ready.
const SERVER = `
use IO::Socket::INET;
$server = IO::Socket::INET->new(LocalPort => 7000, Listen => 5);
if (!fork) { select undef, undef, undef, $ENV{DELAY} || 0; open F, ">/tmp/ready"; exit }
$SIG{PIPE} = "IGNORE";
while ($client = $server->accept) { print $client (-e "/tmp/ready" ? $ENV{GREETING} : "not ready"); close $client }`;
const COMMAND = ['perl', '-e', SERVER];
const READY = ['test', '-e', '/tmp/ready'];

/** An image that serves the greeting, and says by itself where and when. */
function greeter(greeting: string) {
  const Healthcheck = { Test: ['CMD', ...READY] };
  return { config: { Cmd: COMMAND, Env: [`GREETING=${greeting}`], ExposedPorts: { '7000/tcp': {} }, Healthcheck } };
}

function projectWith(image: string, greeting: string, service = '') {
  return createProject({
    'contracts.toml': configOf(`services = ["greeter"]\n[services.greeter]\nimage = "${image}"\n${service}`),
    'test_greeting.py': `import socket\ndef test_greeting():\n    assert socket.create_connection(("localhost", 7000)).recv(99) == b"${greeting}"\n`,
  });
}

function dockerConfig(config: object | string): { DOCKER_CONFIG: string } {
  const folder = temporaryFolder();
  writeFiles(folder, { 'config.json': typeof config === 'string' ? config : JSON.stringify(config) });
  return { DOCKER_CONFIG: folder };
}

async function expectPass(root: string, env?: NodeJS.ProcessEnv, flags: string[] = []) {
  const outcome = await runIn(root, ['unit', ...flags], env);
  expect(outcome.exitCode, outcome.log).toBe(0);
  return outcome;
}

async function expectError(root: string, code: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const { exitCode, suite, log } = await runIn(root, ['unit'], env);
  expect({ exitCode, problems: suite.problems }, log).toMatchObject({ exitCode: 3, problems: [{ code }] });
  return log;
}

describe('a service image', () => {
  test('is pulled once, past a missing credential helper, and takes env, command and ready', async () => {
    await registry.publish('plain:1', { config: { Env: ['GREETING=from the image'] } });
    const service = `command = ${JSON.stringify(COMMAND)}\nready = ${JSON.stringify(READY)}\nenv = { GREETING = "hello", DELAY = "1.5" }`;
    const { root } = projectWith(`${registry.open}/plain:1`, 'hello', service);
    await expectPass(root, dockerConfig({ credsStore: 'not-installed' }));
    registry.requests.length = 0;
    await expectPass(root);
    expect(registry.requests).toEqual([]);
  });

  test("needs the user's login where the registry does", async () => {
    await registry.publish('private:1', greeter('members only'));
    const { root } = projectWith(`${registry.closed}/private:1`, 'members only');
    const log = await expectError(root, 'pull', dockerConfig({ credsStore: 'not-installed' }));
    expect(log).toMatch(/docker-credential-not-installed[\s\S]*docker login/);
    await expectPass(root, dockerConfig({ auths: { [registry.closed]: { auth: btoa(LOGIN) } } }));
  });

  test('that was cut short is an error, and the next run pulls it', async () => {
    await registry.publish('fragile:1', greeter('whole'));
    const { root } = projectWith(`${registry.open}/fragile:1`, 'whole');
    registry.cut = /blobs/;
    // An empty configuration file is one that the Docker CLI accepts.
    const log = await expectError(root, 'pull', dockerConfig('')).finally(() => (registry.cut = undefined));
    expect(log).toContain(`cannot pull ${registry.open}/fragile:1`);
    await expectPass(root);
  });

  test('for another architecture names emulation and the choice', async () => {
    const other = (await withEngine(async ({ platform }) => platform)) === 'linux/amd64' ? 'arm64' : 'amd64';
    await registry.publish('foreign:1', { architecture: other });
    const log = await expectError(projectWith(`${registry.open}/foreign:1`, '').root, 'platform');
    expect(log).toMatch(new RegExp(`emulation.*platform = "linux/${other}".*--platform linux/${other}`));
  });

  test('stays as locked after its tag has moved, until the next lock', async () => {
    const image = `${registry.open}/moving:1`;
    const first = await registry.publish('moving:1', greeter('first'));
    const project = projectWith(image, 'first');
    const lock = async () => {
      const { exitCode, all } = await contract(['lock'], { cwd: project.root });
      expect(exitCode, all).toBe(0);
      return readFileSync(project.path('contracts.lock'), 'utf8');
    };
    expect(await lock()).toContain(first);
    const second = await registry.publish('moving:1', greeter('second'));
    await withEngine((engine) => removeImage(engine, image));
    await expectPass(project.root);
    expect(registry.requests).toContain(`/v2/moving/manifests/${first}`);
    expect(await lock()).toContain(second);
  });
});

test('a mirror serves services, and the images of a docker suite under their own names', async () => {
  const [service, sandbox] = [`greeter-${randomUUID()}:1`, `team/sandbox-${randomUUID()}:1`];
  await registry.publish(`library/${service}`, greeter('mirrored'));
  await registry.publish(sandbox, { config: { Cmd: ['echo', 'sandboxed'] } });
  onTestFinished(() => withEngine(async (engine) => void (await removeImage(engine, sandbox))));
  const project = projectWith(service, 'mirrored');
  project.commit({
    'contracts.toml': configOf(
      `docker = true\nimages = ["${sandbox}"]\nservices = ["greeter"]\n[services.greeter]\nimage = "${service}"`,
    ),
    'test_sandbox.py': `import subprocess\ndef test_sandbox():\n    assert subprocess.check_output("docker run --rm --pull=never --network=none ${sandbox}".split()) == b"sandboxed\\n"\n`,
  });
  const { suite } = await expectPass(project.root, { CONTRACT_REGISTRY: `http://${registry.open}/` }, [
    '--allow-docker',
  ]);
  expect(suite.cases).toHaveLength(2);
});

describe('the base image', () => {
  test('is the one that CONTRACT_BASE names, or an error', async () => {
    const { root } = createProject();
    const { receipt } = await expectPass(root, { CONTRACT_BASE: `${registry.open}/base:1` });
    expect(JSON.stringify(receipt)).toContain(`"${registry.open}/base:1"`);
    expect(await expectError(root, 'pull', { CONTRACT_BASE: `${registry.open}/absent:1` })).toContain('absent:1');
  });

  // Locked to a digest, so that a Debian image which the engine already has cannot stand in.
  const baseThrough = (mirror: string, digest: string) =>
    withSession({ CONTRACT_BASE: undefined, CONTRACT_REGISTRY: mirror }, (session) =>
      baseImage({ ...session, lock: { conda: {}, go: {}, images: { [DEBIAN_IMAGE]: digest } } }),
    );

  test('comes from the mirror', async () => {
    const mirror = `${registry.open}/full`;
    const digest = await registry.publish(`full/library/${DEBIAN_IMAGE}`, {});
    const name = `${mirror}/library/debian@${digest}`;
    expect(await baseThrough(mirror, digest)).toMatchObject({ origin: DEBIAN_IMAGE, image: { name } });
  });

  test('comes from mmdebstrap when the pull fails, and no later run waits for that pull', async () => {
    const [mirror, digest] = [`${registry.open}/empty`, `sha256:${'0'.repeat(64)}`];
    expect((await baseThrough(mirror, digest)).origin).toBe('bootstrap');
    expect(registry.requests.splice(0)).toContain(`/v2/empty/library/debian/manifests/${digest}`);
    expect((await baseThrough(mirror, digest)).origin).toBe('bootstrap');
    expect(registry.requests).toEqual([]);
  });
});

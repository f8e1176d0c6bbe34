import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { contract, printed, runIn } from '../support/cli.ts';
import { withEngine } from '../support/containers.ts';
import { pythonServiceImage } from '../support/images.ts';
import { configOf, createProject } from '../support/project.ts';
import { freePort } from './servers/listen.ts';

const CASES = readFileSync(new URL('./engine-access.py', import.meta.url), 'utf8');
const ENV = 'docker = true\nenv = { IMAGE = "${image}" }';

test("a port that a test's container publishes answers on the tests' localhost", async () => {
  const image = await pythonServiceImage();
  const users = await withEngine(async ({ docker }) => {
    const PortBindings = { '8000/tcp': [{ HostIp: '127.0.0.1', HostPort: `${await freePort()}` }] };
    const Cmd = ['python', '-m', 'http.server'];
    const options = { Image: image, Cmd, ExposedPorts: { '8000/tcp': {} }, HostConfig: { PortBindings } };
    const container = await docker.createContainer(options);
    await container.start();
    return container.id;
  });
  onTestFinished(() => withEngine(({ docker }) => docker.getContainer(users).remove({ force: true })));
  const { root } = createProject({
    'contracts.toml': configOf(`${ENV}\nnetwork = false`),
    'requirements.txt': 'pytest==8.4.2\ndocker==7.1.0\ntestcontainers==4.13.2\n',
    'test_ports.py': CASES,
  });
  const variables = [`FREE_PORT=${await freePort()}`, `USERS_CONTAINER=${users}`].flatMap((text) => ['--env', text]);
  const { suite, log } = await runIn(root, ['unit', '--allow-docker', ...variables]);
  expect([suite.verdict, suite.cases.length], log).toEqual(['passed', 11]);
  expect(await withEngine(({ docker }) => docker.getContainer(users).inspect())).toMatchObject({
    State: { Running: true },
  });
});

test.each(['ends', 'is killed'])("the tests' containers and networks go when the run %s", async (end) => {
  const name = `contract-tests-${randomUUID()}`;
  const { root } = createProject({
    'contracts.toml': configOf(`${ENV}\nargs = ["-s"]`),
    'test_leave.py': `
import os, subprocess, time

def test_leave():
    subprocess.check_call("docker network create ${name} && docker create --name ${name}-idle $IMAGE", shell=True)
    subprocess.check_call("docker run -d --name ${name} --network ${name} -p 127.0.0.1::80 $IMAGE sleep 600", shell=True)
    print("all started", flush=True)
    assert not time.sleep(${end === 'ends' ? 0 : 600})
`,
  });
  const run = contract(['unit', '--allow-docker', '--verbose'], { cwd: root });
  await printed(run, 'all started');
  const leftovers = () =>
    withEngine(async ({ docker }) => [
      ...(await docker.listContainers({ all: true, filters: { name: [name] } })),
      ...(await docker.listNetworks({ filters: { name: [name] } })),
    ]);
  if (end === 'ends') expect([(await run).exitCode, await leftovers()]).toEqual([0, []]);
  else run.kill('SIGKILL');
  await expect.poll(leftovers, { timeout: 30_000 }).toEqual([]);
});

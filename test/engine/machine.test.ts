import { expect, test } from 'vitest';
import type { Engine } from '../../src/engine/engine.ts';
import { mountableSocket } from '../../src/engine/machine.ts';

test.each<[NodeJS.Platform, string, string]>([
  ['linux', 'unix:///run/user/1000/docker.sock', '/run/user/1000/docker.sock'],
  ['linux', 'unix:///home/me/.docker/desktop/docker.sock', '/var/run/docker.sock'],
  ['linux', 'ssh://me@build.example', '/var/run/docker.sock'],
  ['linux', 'ssh://me@build.example/run/user/7/docker.sock', '/run/user/7/docker.sock'],
  ['linux', 'unix:///home/me/.colima/default/docker.sock', '/var/run/docker.sock'],
  ['linux', 'unix:///home/me/.config/colima/default/docker.sock', '/var/run/docker.sock'],
  ['linux', 'unix:///home/me/.rd/docker.sock', '/var/run/docker.sock'],
  ['linux', 'unix:///run/user/7/podman/podman.sock', '/run/user/7/podman/podman.sock'],
  ['linux', 'unix:///run/user/7/podman/podman-machine-default-api.sock', '/var/run/docker.sock'],
  ['darwin', 'unix:///Users/me/.colima/default/docker.sock', '/var/run/docker.sock'],
  ['win32', 'npipe:////./pipe/docker_engine', '/var/run/docker.sock'],
])('on %s, containers reach the engine at %s by mounting %s', (platform, url, socket) => {
  expect(mountableSocket({ endpoint: { url } } as Engine, platform, {})).toBe(socket);
});

test('the user can name that socket', () => {
  const env = { TESTCONTAINERS_DOCKER_SOCKET_OVERRIDE: '/run/user/7/docker.sock' };
  expect(mountableSocket({ endpoint: { url: 'tcp://far.example' } } as Engine, 'darwin', env)).toBe(
    '/run/user/7/docker.sock',
  );
});

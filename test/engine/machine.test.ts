import { expect, test } from 'vitest';
import type { Engine } from '../../src/engine/engine.ts';
import { mountableSocket } from '../../src/engine/machine.ts';

test.each<[NodeJS.Platform, string, string]>([
  ['linux', 'unix:///run/user/1000/docker.sock', '/run/user/1000/docker.sock'],
  ['linux', 'unix:///home/me/.docker/desktop/docker.sock', '/var/run/docker.sock'],
  ['linux', 'ssh://me@build.example', '/var/run/docker.sock'],
  ['darwin', 'unix:///Users/me/.colima/default/docker.sock', '/var/run/docker.sock'],
  ['win32', 'npipe:////./pipe/docker_engine', '/var/run/docker.sock'],
])('on %s, containers reach the engine at %s by mounting %s', (platform, url, socket) => {
  expect(mountableSocket({ endpoint: { url } } as Engine, platform)).toBe(socket);
});

import { createHash } from 'node:crypto';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { candidateEndpoints } from '../../src/engine/connection/endpoint.ts';
import { socketPathOf } from '../../src/engine/connection/transport.ts';
import { type Files, temporaryFolder, writeFiles } from '../support/repository.ts';

function discover(platform: NodeJS.Platform, env: NodeJS.ProcessEnv = {}, files: Files = {}) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return {
    folder,
    endpoints: candidateEndpoints({ platform, home: '/home/ada', env: { DOCKER_CONFIG: folder, ...env } }),
  };
}

const idOf = (name: string) => createHash('sha256').update(name).digest('hex');

function context(name: string, docker: object): Files {
  return { [`contexts/meta/${idOf(name)}/meta.json`]: JSON.stringify({ Endpoints: { docker } }) };
}

describe('with nothing chosen, the usual sockets are tried, Docker first', () => {
  test.each([
    [
      'linux',
      { XDG_RUNTIME_DIR: '/run/user/7' },
      [
        '/var/run/docker.sock',
        '/run/user/7/docker.sock',
        '/home/ada/.docker/desktop/docker.sock',
        '/run/user/7/podman/podman.sock',
      ],
    ],
    [
      'darwin',
      { TMPDIR: '/var/T/' },
      [
        '/var/run/docker.sock',
        '/home/ada/.docker/run/docker.sock',
        '/var/T/podman/podman-machine-default-api.sock',
        '/home/ada/.colima/default/docker.sock',
        '/home/ada/.rd/docker.sock',
        '/home/ada/.orbstack/run/docker.sock',
      ],
    ],
    ['win32', {}, ['//./pipe/docker_engine', '//./pipe/dockerDesktopLinuxEngine', '//./pipe/podman-machine-default']],
  ] as const)('on %s', (platform, env, sockets) => {
    const { endpoints } = discover(platform, env);
    expect(endpoints.map(socketPathOf).filter((socket) => sockets.some((known) => known === socket))).toEqual(sockets);
    expect(endpoints.filter(({ chosen }) => chosen)).toEqual([]);
  });
});

describe.each(['linux', 'darwin', 'win32'] as const)('on %s', (platform) => {
  const files = {
    'config.json': '\uFEFF{ "currentContext": "saved" }\r\n',
    ...context('saved', { Host: 'ssh://saved' }),
    ...context('named', { Host: 'tcp://named:2376', SkipTLSVerify: true }),
    [`contexts/tls/${idOf('named')}/docker/ca.pem`]: '',
  };

  test('DOCKER_HOST beats DOCKER_CONTEXT, which beats the saved context, and none has a stand-in', () => {
    const found = (env: NodeJS.ProcessEnv) => discover(platform, env, files).endpoints;
    expect(found({ DOCKER_HOST: 'box:2375', DOCKER_CONTEXT: 'named' })).toEqual([
      { url: 'tcp://box:2375', origin: 'DOCKER_HOST', chosen: true },
    ]);
    expect(found({ DOCKER_HOST: '', DOCKER_CONTEXT: 'named' })).toMatchObject([
      { url: 'tcp://named:2376', chosen: true },
    ]);
    expect(found({})).toEqual([{ url: 'ssh://saved', origin: 'the Docker context "saved"', chosen: true }]);
    expect(found({ DOCKER_CONTEXT: 'default' })).toEqual(discover(platform).endpoints);
  });

  test("certificates come from the context, DOCKER_CERT_PATH or Docker's folder", () => {
    const named = discover(platform, { DOCKER_CONTEXT: 'named' }, files);
    expect(named.endpoints[0]?.tls).toEqual({
      folder: path.join(named.folder, 'contexts', 'tls', idOf('named'), 'docker'),
      verify: false,
    });
    const env = { DOCKER_HOST: 'tcp://box', DOCKER_TLS_VERIFY: '1' };
    const plain = discover(platform, env);
    expect(plain.endpoints[0]?.tls).toEqual({ folder: plain.folder, verify: true });
    expect(discover(platform, { ...env, DOCKER_CERT_PATH: '/certs' }).endpoints[0]?.tls?.folder).toBe('/certs');
  });
});

test('a context that does not exist is an error', () => {
  expect(() => discover('linux', { DOCKER_CONTEXT: 'gone' })).toThrow('the Docker context "gone" does not exist');
});

test('an empty config.json is none, and a broken one is named but not quoted', () => {
  expect(discover('linux', {}, { 'config.json': '' }).endpoints).toEqual(discover('linux').endpoints);
  expect(() => discover('linux', {}, { 'config.json': '{ "auth": hunter2 }' })).toThrow(
    /config\.json: it is not valid JSON$/,
  );
});

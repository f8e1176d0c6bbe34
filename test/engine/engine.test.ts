import { describe, expect, test } from 'vitest';
import { apiVersionFor, connectEngine } from '../../src/engine/engine.ts';
import { findImage, onPlatform } from '../../src/engine/images.ts';
import { serveFakeEngine } from '../e2e/servers/fake-engine.ts';

const ENGINE_29 = { Version: '29.0.4', ApiVersion: '1.52', MinAPIVersion: '1.44', Os: 'linux', Arch: 'arm64' };

const connectTo = (answer: (url: URL) => unknown) => serveFakeEngine(answer).then(connectAt);

function connectAt(DOCKER_HOST: string) {
  return connectEngine({ platform: 'linux', home: '/home/ada', env: { DOCKER_HOST } });
}

test.each([
  ['1.41', '1.12', 'v1.41'],
  ['1.52', '1.44', 'v1.49'],
  ['1.60', '1.55', 'v1.55'],
])('an engine with API %s down to %s is spoken to in %s', (ApiVersion, MinAPIVersion, chosen) => {
  expect(apiVersionFor({ ApiVersion, MinAPIVersion })).toBe(chosen);
});

describe('connecting', () => {
  test('tells Podman from Docker', async () => {
    expect(await connectTo(() => ENGINE_29)).toMatchObject({
      description: 'Docker 29.0.4',
      platform: 'linux/arm64',
      isPodman: false,
    });
    const podman = { ...ENGINE_29, Version: '5.4.2', Components: [{ Name: 'Podman Engine' }] };
    expect(await connectTo(() => podman)).toMatchObject({ description: 'Podman 5.4.2', isPodman: true });
  });

  test('refuses Windows containers', async () => {
    await expect(connectTo(() => ({ ...ENGINE_29, Os: 'windows' }))).rejects.toMatchObject({
      code: 'windows-containers',
    });
  });

  test('refuses another kind of server, and another kind of address', async () => {
    await expect(connectTo(() => ({ hello: 1 }))).rejects.toThrow('not a container engine');
    await expect(connectAt('fd://')).rejects.toThrow(/fd:\/\/ \(DOCKER_HOST\).*expected an address/);
  });
});

test("Podman's guess at a short name is not taken for the image", async () => {
  const image = { Id: 'sha256:a', RepoTags: ['images.example/someone/redis:7'] };
  const podman = { ...ENGINE_29, Components: [{ Name: 'Podman Engine' }] };
  const engine = await connectTo(({ pathname }) => (pathname === '/version' ? podman : image));
  expect(await findImage(engine, 'redis:7')).toBeUndefined();
  for (const name of [image.Id, ...image.RepoTags])
    expect(await findImage(engine, name)).toMatchObject({ id: image.Id });
});

test.each(['1.45', '1.47', '1.48', '1.52'])(
  'with API %s, an image is found for each of its platforms, though the engine shows its own',
  async (ApiVersion) => {
    const engine = await connectTo(({ pathname, searchParams }) => {
      if (pathname === '/version') return { ...ENGINE_29, ApiVersion };
      if (pathname.endsWith('/create')) return searchParams.get('platform') === 'linux/amd64' && { Id: 'probe' };
      const RepoDigests = ['other/redis@sha256:1', 'myredis@sha256:2', 'redis@sha256:3'];
      return { Id: 'sha256:a', Os: 'linux', Architecture: 'arm64', RepoDigests };
    });
    const image = await findImage(engine, 'redis:7');
    expect(image).toMatchObject({ platform: 'linux/arm64', digest: 'sha256:3' });
    expect(await onPlatform(engine, image, 'linux/amd64')).toMatchObject({ id: 'sha256:a', platform: 'linux/amd64' });
    expect(await onPlatform(engine, image, 'linux/s390x')).toBeUndefined();
  },
);

import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { Engine } from '../../src/engine/engine.ts';
import { hintFor } from '../../src/host/hints.ts';
import { loadSettings, type Settings, saveSettings } from '../../src/host/settings.ts';
import { downloadVariables, openNetwork, withoutProxyFor } from '../../src/session/network.ts';
import { listen } from '../e2e/servers/listen.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

/** A local engine whose containers' gateway is loopback, which every machine has. */
function engineOn(OperatingSystem: string): Engine {
  const inspect = async () => ({ IPAM: { Config: [{ Subnet: '127.0.0.0/8' }] } });
  const docker = { info: async () => ({ OperatingSystem }), getNetwork: () => ({ inspect }) };
  return { docker, endpoint: { url: 'unix:///engine.sock' } } as unknown as Engine;
}

test('without settings, no variable is set', () => {
  expect(downloadVariables({} as Settings)).toEqual({});
});

test('a proxy gets a scheme and both spellings, and is not used for localhost', () => {
  expect(downloadVariables({ proxy: 'proxy.example:3128', no_proxy: '.office' } as Settings)).toMatchObject({
    HTTPS_PROXY: 'http://proxy.example:3128',
    http_proxy: 'http://proxy.example:3128',
    no_proxy: expect.stringMatching(/^localhost,127\.0\.0\.1,.*,\.office$/),
  });
});

test('services are reached without the proxy', () => {
  const envOf = (settings: object) =>
    withoutProxyFor({ env: downloadVariables(settings as Settings), hosts: {}, close() {} }, ['web']).env;
  expect([envOf({ proxy: 'proxy.example:1' }).NO_PROXY, envOf({})]).toEqual([
    expect.stringMatching(/^localhost,.*,web$/),
    {},
  ]);
});

test("apt's login is encoded once more than pip's, and pip trusts an index without TLS", () => {
  const url = 'http://ada:a%2Fb@mirror.example/x%20y';
  expect(downloadVariables({ apt: url, pypi: url } as Settings)).toMatchObject({
    APT_MIRROR: 'http://ada:a%252Fb@mirror.example/x%20y',
    PIP_INDEX_URL: url,
    PIP_TRUSTED_HOST: expect.stringContaining('mirror.example'),
  });
});

test('npm, pnpm, Yarn and corepack each get the registry in their own form', () => {
  expect(downloadVariables({ npm: 'http://mirror.example/npm/' } as Settings)).toEqual({
    npm_config_registry: 'http://mirror.example/npm/',
    pnpm_config_registry: 'http://mirror.example/npm/',
    YARN_NPM_REGISTRY_SERVER: 'http://mirror.example/npm',
    YARN_UNSAFE_HTTP_WHITELIST: expect.stringContaining('mirror.example'),
    COREPACK_NPM_REGISTRY: 'http://mirror.example/npm',
  });
});

test('Yarn gets the proxy unless its registry bypasses it', () => {
  const proxyOf = (npm?: string) =>
    downloadVariables({ npm, proxy: 'proxy.example:1', no_proxy: 'other, .office' } as Settings).YARN_HTTPS_PROXY;
  expect([undefined, 'https://npm.backoffice', 'https://npm.office', 'http://localhost:1'].map(proxyOf)).toEqual([
    'http://proxy.example:1',
    'http://proxy.example:1',
    undefined,
    undefined,
  ]);
});

test.each([
  ['linux', '.config'],
  ['darwin', 'Library/Application Support'],
  ['win32', 'Roaming'],
] as const)(
  'on %s, what "go env -w" saved about downloads is passed on, below our own settings',
  async (platform, folder) => {
    const home = temporaryFolder();
    const saved =
      'GOPROXY=https://go.example,direct\r\nGOSUMDB=sums.example\nGOPRIVATE=a.example\nGOFLAGS=-tags=mine\n';
    writeFiles(home, { [`${folder}/go/env`]: saved });
    const host = { platform, home, env: { CONTRACT_HOME: home, APPDATA: `${home}/Roaming`, GOPRIVATE: 'b.example' } };
    const others = { GOSUMDB: 'sums.example', GOPRIVATE: 'b.example' };
    expect(downloadVariables(loadSettings(host))).toEqual({ GOPROXY: 'https://go.example,direct', ...others });
    await saveSettings(host, { go: 'https://ours.example' });
    expect(downloadVariables(loadSettings(host))).toEqual({ GOPROXY: 'https://ours.example', ...others });
  },
);

test.each([
  ['darwin', 'Ubuntu'],
  ['win32', 'Docker Desktop'],
  ['linux', 'Docker Desktop'],
] as const)("on %s with %s, loopback becomes the engine's name for the host", async (platform, system) => {
  const settings = { proxy: 'http://a:b@127.0.0.1:7890', go: 'https://[::1]/go,http://localhost.example' } as Settings;
  const { env, hosts } = await openNetwork(engineOn(system), platform, settings);
  expect(env).toMatchObject({
    HTTPS_PROXY: 'http://a:b@host.docker.internal:7890',
    GOPROXY: 'https://host.docker.internal:443/go,http://localhost.example',
  });
  expect(hosts).toEqual({});
});

test("on Linux's own engine, one relay leads from the gateway to that port until it is closed", async () => {
  const proxy = await listen(net.createServer({ allowHalfOpen: true }, (client) => client.pipe(client)));
  onTestFinished(proxy.close);
  const { env, hosts, close } = await openNetwork(engineOn('Debian'), 'linux', {
    proxy: `127.0.0.1:${proxy.port}`,
  } as Settings);
  const { hostname, port } = new URL(`${env.HTTPS_PROXY}`);
  const echo = () => text(net.connect(Number(port), `${hosts[hostname]}`).end('hello'));

  expect(env.http_proxy).toBe(env.HTTPS_PROXY);
  expect(await echo()).toBe('hello');
  close();
  await expect(echo()).rejects.toThrow('ECONNREFUSED');
});

test.each([
  ['E: Failed to fetch URL  401  Unauthorized [IP: 10.0.0.1 443]', 'refused the login'],
  ['ProxyError: Tunnel connection failed: 407 Proxy Authentication Required', 'refused the login'],
  ['Certificate verification failed: The certificate is NOT trusted.', '--certificate'],
  ["Could not resolve 'host.docker.internal'", 'loopback'],
  ['read "URL": unexpected EOF', 'A download failed'],
])('%s gets advice', (output, advice) => {
  expect(hintFor(output)).toContain(advice);
});

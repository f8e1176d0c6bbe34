import { openRelay, type Relay } from '../engine/connection/relay.ts';
import type { Engine } from '../engine/engine.ts';
import { describeMachine, gatewayOf } from '../engine/machine.ts';
import { CERTIFICATES } from '../host/container-paths.ts';
import type { Settings } from '../host/settings.ts';

/** How a container reaches the user's proxy and mirrors. `env` may hold passwords. */
export interface NetworkAccess {
  env: Record<string, string>;
  hosts: Record<string, string>;
  close(): void;
}

const HOST_NAME = 'host.docker.internal';
const LOOPBACK_URL = /\b(\w+:\/\/(?:[^\s/]*@)?)(localhost|127(?:\.\d+){3}|\[::1\])(?::(\d+))?(?![\w.-])/g;

const CERTIFICATE_VARIABLES = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'PIP_CERT',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
];

export const CERTIFICATE_ENV = Object.fromEntries(CERTIFICATE_VARIABLES.map((name) => [name, CERTIFICATES]));

export async function openNetwork(
  engine: Engine,
  platform: NodeJS.Platform,
  settings: Settings,
): Promise<NetworkAccess> {
  const env = downloadVariables(settings);
  const targets = Object.values(env).flatMap((value) => [...value.matchAll(LOOPBACK_URL)]);
  if (targets.length === 0) return { env, hosts: {}, close: () => {} };

  // An engine in a virtual machine forwards that name to our loopback. On this machine's own, we do it ourselves.
  const gateway = (await describeMachine(engine, platform)).isThisOne ? await gatewayOf(engine) : undefined;
  const relays = new Map<string, Relay | undefined>();
  for (const [, start = '', name = '', port] of targets) {
    const target = { host: name.replace(/^\[|\]$/g, ''), port: portOf(start, port) };
    const address = `${name}:${target.port}`;
    if (gateway && !relays.has(address)) relays.set(address, await openRelay(engine, gateway, target));
  }
  const translate = (value: string) =>
    value.replace(LOOPBACK_URL, (_url, start: string, name: string, port?: string) => {
      const own = portOf(start, port);
      return `${start}${HOST_NAME}:${relays.get(`${name}:${own}`)?.port ?? own}`;
    });
  const isRelayed = gateway && [...relays.values()].some(Boolean);
  return {
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, translate(value)])),
    hosts: isRelayed ? { [HOST_NAME]: gateway } : {},
    close: () => {
      for (const relay of relays.values()) relay?.close();
    },
  };
}

export function withoutProxyFor(access: NetworkAccess, names: string[]): NetworkAccess {
  if (!access.env.no_proxy) return access;
  const direct = [access.env.no_proxy, ...names].join(',');
  return { ...access, env: { ...access.env, NO_PROXY: direct, no_proxy: direct } };
}

/** apt decodes a line of its sources before it parses the URL, and would take part of a password for the host. */
function forSourcesList(url: string): string {
  return url.replace(/\/\/[^/]*@/, (login) => login.replaceAll('%', '%25'));
}

function portOf(urlStart: string, port: string | undefined): number {
  return Number(port ?? (urlStart.startsWith('https') ? 443 : 80));
}

export function downloadVariables(settings: Settings): Record<string, string> {
  const { apt, conda, pypi, npm, go, goVariables, proxy, no_proxy } = settings;
  const proxyUrl = proxy && (proxy.includes('://') ? proxy : `http://${proxy}`);
  const direct = proxy && ['localhost', '127.0.0.1', '::1', HOST_NAME, no_proxy].filter(Boolean).join(',');
  const variables = {
    APT_MIRROR: apt && forSourcesList(apt),
    CONDA_MIRROR: conda,
    GOPROXY: go,
    ...goVariables,
    ...(npm && npmVariables(npm)),
    PIP_INDEX_URL: pypi,
    UV_DEFAULT_INDEX: pypi,
    // pip ignores an index without TLS unless it is told that the user chose it.
    PIP_TRUSTED_HOST: pypi?.startsWith('http:') ? `${new URL(pypi).hostname} ${HOST_NAME}` : undefined,
    HTTP_PROXY: proxyUrl,
    http_proxy: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    https_proxy: proxyUrl,
    // Yarn 2 and later read no other, and know no exceptions.
    ...(!isDirect(npm, direct) && { YARN_HTTP_PROXY: proxyUrl, YARN_HTTPS_PROXY: proxyUrl }),
    NO_PROXY: direct,
    no_proxy: direct,
  };
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

function npmVariables(registry: string): Record<string, string | undefined> {
  // corepack adds a slash of its own.
  const url = registry.replace(/\/+$/, '');
  return {
    // npm, Yarn 1 and pnpm up to 10.
    npm_config_registry: `${url}/`,
    pnpm_config_registry: `${url}/`,
    YARN_NPM_REGISTRY_SERVER: url,
    YARN_UNSAFE_HTTP_WHITELIST: url.startsWith('http:') ? `${new URL(url).hostname},${HOST_NAME}` : undefined,
    COREPACK_NPM_REGISTRY: url,
  };
}

function isDirect(url: string | undefined, bypass = ''): boolean {
  const host = url && URL.canParse(url) ? `.${new URL(url).hostname}` : '';
  return bypass.split(',').some((name) => name.trim() === '*' || host.endsWith(name.trim().replace(/^\*?\.?/, '.')));
}

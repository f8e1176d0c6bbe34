import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';
import type { Engine } from '../engine/engine.ts';
import { describeMachine, gatewayOf } from '../engine/machine.ts';
import type { Settings } from '../host/settings.ts';
import { CERTIFICATES } from './layout.ts';

/** How a container reaches the user's proxy and mirrors. `env` may hold passwords. */
export interface NetworkAccess {
  env: Record<string, string>;
  hosts: Record<string, string>;
  close(): void;
}

const HOST_NAME = 'host.docker.internal';
const LOOPBACK_URL = /\b(\w+:\/\/(?:[^\s/]*@)?)(localhost|127(?:\.\d+){3}|\[::1\])(?::(\d+))?(?![\w.-])/g;

export const CERTIFICATE_ENV = Object.fromEntries(
  ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT', 'GIT_SSL_CAINFO'].map((name) => [
    name,
    CERTIFICATES,
  ]),
);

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
  const relays = new Map<string, net.Server | undefined>();
  const addressOf = (start: string, name: string, port?: string) =>
    `${name}:${port ?? (start.startsWith('https') ? 443 : 80)}`;
  for (const [, start = '', name = '', port] of targets) {
    const address = addressOf(start, name, port);
    if (gateway && !relays.has(address)) relays.set(address, await relay(gateway, address));
  }
  const translate = (value: string) =>
    value.replace(LOOPBACK_URL, (_url, start: string, name: string, port?: string) => {
      const relayed =
        (relays.get(addressOf(start, name, port))?.address() as net.AddressInfo | undefined)?.port ?? port;
      return `${start}${HOST_NAME}${relayed ? `:${relayed}` : ''}`;
    });
  const isRelayed = gateway && [...relays.values()].some(Boolean);
  return {
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, translate(value)])),
    hosts: isRelayed ? { [HOST_NAME]: gateway } : {},
    close: () => {
      for (const server of relays.values()) server?.close();
    },
  };
}

export function downloadVariables({ apt, conda, pypi, go, proxy, no_proxy }: Settings): Record<string, string> {
  const proxyUrl = proxy && (proxy.includes('://') ? proxy : `http://${proxy}`);
  const direct = proxy && ['localhost', '127.0.0.1', '::1', HOST_NAME, no_proxy].filter(Boolean).join(',');
  const variables = {
    ...{ APT_MIRROR: apt, CONDA_MIRROR: conda, GOPROXY: go, PIP_INDEX_URL: pypi, UV_DEFAULT_INDEX: pypi },
    // pip ignores an index without TLS unless it is told that the user chose it.
    PIP_TRUSTED_HOST: pypi?.startsWith('http:') ? `${new URL(pypi).hostname} ${HOST_NAME}` : undefined,
    ...{ HTTP_PROXY: proxyUrl, http_proxy: proxyUrl, HTTPS_PROXY: proxyUrl, https_proxy: proxyUrl },
    ...{ NO_PROXY: direct, no_proxy: direct },
  };
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

/** Forwards one port of the containers' gateway to one on loopback, so that the rest of loopback stays closed to them. */
async function relay(gateway: string, address: string): Promise<net.Server | undefined> {
  const { hostname, port } = new URL(`tcp://${address}`);
  const server = net.createServer({ allowHalfOpen: true }, (client) => {
    const target = net.connect({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port), allowHalfOpen: true });
    pipeline(client, target, client, () => {});
  });
  // The gateway is not an address of ours when the engine is rootless, or when we run in a container ourselves.
  return once(server.listen(0, gateway).unref(), 'listening').then(
    () => server,
    () => undefined,
  );
}

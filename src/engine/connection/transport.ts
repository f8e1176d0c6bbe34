import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { inspect } from 'node:util';
import type { Endpoint } from './endpoint.ts';

/** An HTTP agent whose connections lead to the engine, whatever kind of address it has. */
export async function createAgent(endpoint: Endpoint): Promise<http.Agent> {
  return Object.assign(new http.Agent({ keepAlive: true }), {
    createConnection: await connector(endpoint),
    // dockerode formats the agent for its debug log on every request, with every socket in it.
    [inspect.custom]: () => 'Agent',
  });
}

export function socketPathOf({ url }: Endpoint): string | undefined {
  return /^(?:unix|npipe):\/\/(.+)/.exec(url)?.[1];
}

class NamedPipe extends net.Socket {}

export function isNamedPipe(connection: Duplex): boolean {
  return connection instanceof NamedPipe;
}

async function connector(endpoint: Endpoint): Promise<() => Duplex> {
  const socketPath = socketPathOf(endpoint);
  if (socketPath && endpoint.url.startsWith('npipe:')) return () => new NamedPipe().connect(socketPath);
  if (socketPath) return () => net.connect(socketPath);
  if (!/^(tcp|https?|ssh):\/\/./.test(endpoint.url) || !URL.canParse(endpoint.url)) {
    throw new Error('expected an address that starts with unix://, npipe://, tcp:// or ssh://');
  }
  const url = new URL(endpoint.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (url.protocol === 'ssh:') return (await import('./ssh.ts')).sshConnector(url, host);
  const address = { host, port: Number(url.port || (endpoint.tls ? 2376 : 2375)), noDelay: true };
  if (!endpoint.tls) return () => net.connect(address);
  const { folder, verify } = endpoint.tls;
  const [ca, cert, key] = ['ca.pem', 'cert.pem', 'key.pem']
    .map((name) => path.join(folder, name))
    .map((file) => (existsSync(file) ? readFileSync(file) : undefined));
  const tls = await import('node:tls');
  return () => tls.connect({ ...address, ca, cert, key, rejectUnauthorized: verify }).setNoDelay();
}

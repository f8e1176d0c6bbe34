import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { Duplex } from 'node:stream';
import type { Endpoint } from './endpoint.ts';

/** An HTTP agent whose connections lead to the engine, whatever kind of address it has. */
export async function createAgent(endpoint: Endpoint): Promise<http.Agent> {
  return Object.assign(new http.Agent({ keepAlive: true }), { createConnection: await connector(endpoint) });
}

export function socketPathOf({ url }: Endpoint): string | undefined {
  return /^(?:unix|npipe):\/\/(.+)/.exec(url)?.[1];
}

async function connector(endpoint: Endpoint): Promise<() => Duplex> {
  const socketPath = socketPathOf(endpoint);
  if (socketPath) return () => net.connect(socketPath);
  const url = new URL(endpoint.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (url.protocol === 'ssh:') return sshConnector(url, host);
  const address = { host, port: Number(url.port || (endpoint.tls ? 2376 : 2375)), noDelay: true };
  if (!endpoint.tls) return () => net.connect(address);
  const { folder, verify } = endpoint.tls;
  const [ca, cert, key] = ['ca.pem', 'cert.pem', 'key.pem']
    .map((name) => path.join(folder, name))
    .map((file) => (existsSync(file) ? readFileSync(file) : undefined));
  const tls = await import('node:tls');
  return () => tls.connect({ ...address, ca, cert, key, rejectUnauthorized: verify }).setNoDelay();
}

/** The user's own ssh makes each connection, as for the Docker CLI, so their keys, hosts and jumps apply. */
async function sshConnector(url: URL, host: string): Promise<() => Duplex> {
  const { execa } = await import('execa');
  const login = [
    ...(url.username ? ['-l', decodeURIComponent(url.username)] : []),
    ...(url.port ? ['-p', url.port] : []),
  ];
  return () => {
    const ssh = execa(
      'ssh',
      ['-T', '-o', 'ConnectTimeout=10', ...login, '--', host, 'docker', 'system', 'dial-stdio'],
      {
        buffer: { stdout: false },
      },
    );
    const connection: Duplex = Duplex.from({ readable: ssh.readable(), writable: ssh.stdin });
    connection.once('close', () => ssh.kill());
    const ignore = () => connection;
    return Object.assign(connection, { setKeepAlive: ignore, setTimeout: ignore, ref: ignore, unref: ignore });
  };
}

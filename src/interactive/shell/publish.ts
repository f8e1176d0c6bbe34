import { once } from 'node:events';
import net from 'node:net';
import { PassThrough } from 'node:stream';
import { exec } from '../../engine/exec.ts';
import type { Environment } from '../../environment/environment.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { SCRIPTS, SYSTEM_PYTHON } from '../../host/container-paths.ts';
import { Tail } from '../../host/tail.ts';
import type { Session } from '../../session/session.ts';

export interface PublishedPort {
  host: number;
  container: number;
}

export function parsePort(text: string): PublishedPort {
  const [host = 0, container = host] = /^\d+(:\d+)?$/.test(text) ? text.split(':').map(Number) : [];
  if ([host, container].every((port) => port >= 1 && port <= 65535)) return { host, container };
  throw new UsageError('usage', `--publish ${text}: expected a port, as in 8000, or HOST_PORT:PORT`);
}

/**
 * Serves a port of the container's localhost on this machine's loopback. Each connection is a command in the container,
 * so it works through any engine, and for a server that listens on no other address.
 */
export async function publish(session: Session, environment: Environment, port: PublishedPort): Promise<void> {
  const server = net.createServer({ allowHalfOpen: true }, (client) => void relay(environment, client, port.container));
  await once(server.listen(port.host, '127.0.0.1'), 'listening').catch((cause) => {
    throw new UsageError('usage', `--publish ${port.host}: ${messageOf(cause)}`, {
      fix: `Choose another port of this machine: --publish OTHER:${port.container}`,
    });
  });
  session.onClose(() => server.close());
  session.emit({ type: 'notice', message: `Port ${port.container} is at 127.0.0.1:${port.host}` });
}

async function relay({ container, command }: Environment, client: net.Socket, port: number): Promise<void> {
  const input = client.pipe(new PassThrough());
  client.on('error', () => input.end());
  const words = [SYSTEM_PYTHON, '-E', '-S', `${SCRIPTS}/run/connect.py`, `${port}`];
  const streams = { input, isInputLive: true, stdout: client, stderr: new Tail() };
  const status = await exec(container.handle, words, { ...command, ...streams, cwd: '/' }).catch(() => 1);
  if (status === 0) client.end();
  else client.destroy();
}

import { once } from 'node:events';
import net from 'node:net';
import { vi } from 'vitest';

export interface Listening {
  port: number;
  close(): void;
}

/** On a free port of loopback. Closing it also ends its connections. */
export async function listen(server: net.Server): Promise<Listening> {
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

export async function freePort(): Promise<number> {
  const { port, close } = await listen(net.createServer());
  close();
  return port;
}

export async function awaitPort(port: number): Promise<void> {
  const knock = async () => {
    const socket = net.connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
  };
  await vi.waitFor(knock, { timeout: 15_000 });
}

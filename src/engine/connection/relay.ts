import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { hasCode } from '../../errors.ts';
import type { Engine } from '../engine.ts';

export interface Relay {
  port: number;
  close(): void;
}

const RETRY_MS = 20;

/**
 * Forwards one port of the containers' gateway to one on loopback, so that the rest of loopback stays closed to them.
 * Undefined if the gateway is not an address of ours: the engine is rootless, or we run in a container ourselves.
 */
export async function openRelay(
  engine: Engine,
  gateway: string,
  target: net.TcpNetConnectOpts,
): Promise<Relay | undefined> {
  const server = net.createServer({ allowHalfOpen: true }, (client) => {
    pipeline(client, net.connect({ ...target, allowHalfOpen: true }), client, () => {});
  });
  const listen = (port: number, host: string) => once(server.listen(port, host).unref(), 'listening');
  const portOf = () => (server.address() as net.AddressInfo).port;
  try {
    // The same port keeps the URL, by which installers cache their downloads.
    await listen(target.port, gateway).catch(() => listen(0, gateway));
    return { port: portOf(), close: () => server.close() };
  } catch (error) {
    if (!engine.isPodman || !hasCode(error, 'EADDRNOTAVAIL')) return undefined;
  }

  // Podman's gateway exists only while a container runs. Choose a free port now, and listen as soon as one does.
  await listen(0, '127.0.0.1');
  const port = portOf();
  await once(server.close(), 'close');
  const retry = setInterval(() => listen(port, gateway).then(stopTrying, () => {}), RETRY_MS).unref();
  const stopTrying = () => clearInterval(retry);
  return {
    port,
    close: () => {
      stopTrying();
      server.close();
    },
  };
}

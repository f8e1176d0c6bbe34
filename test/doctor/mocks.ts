import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Host } from '../../src/host/host.ts';
import { temporaryFolder } from '../support/repository.ts';
import { privateHome } from '../support/terminal.ts';

export interface MockServer {
  /** HOST:PORT, on loopback. */
  address: string;
  /** Each request's method and target. */
  requests: string[];
  server: http.Server;
}

export async function listen(handle: http.RequestListener, server = http.createServer()): Promise<MockServer> {
  const requests: string[] = [];
  server.on('request', ({ method, url }) => requests.push(`${method} ${url}`)).on('request', handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests, server };
}

export interface EngineState {
  isRunning: boolean;
  Os: string;
  Arch: string;
  MemTotal: number;
}

/** A desktop's engine that has no image and reaches no registry, and a host of that OS which uses it. */
export async function mockDesktop(platform: NodeJS.Platform, overrides: Partial<EngineState> = {}) {
  const state: EngineState = { isRunning: true, Os: 'linux', Arch: 'amd64', MemTotal: 8 * 2 ** 30, ...overrides };
  const { address, requests } = await listen(({ url = '', socket }, response) => {
    if (!state.isRunning) return socket.destroy();
    const answers: [RegExp, number, unknown][] = [
      [/\/version/, 200, { ...state, Version: '28.0.0', ApiVersion: '1.48' }],
      [/\/info/, 200, { ...state, OperatingSystem: 'Docker Desktop', IndexServerAddress: 'registry.invalid' }],
      [/\/images\/json/, 200, []],
      [/\/images\/create/, 500, { message: 'i/o timeout' }],
    ];
    const [, status = 404, body = { message: 'no such thing' }] = answers.find(([path]) => path.test(url)) ?? [];
    response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  });
  const host: Host = { platform, home: temporaryFolder(), env: { ...privateHome(), DOCKER_HOST: `tcp://${address}` } };
  return { host, state, requests };
}

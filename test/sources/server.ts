import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import type { TestRepository } from '../support/repository.ts';

export interface GitServer {
  url: string;
  behaviour: 'serve' | 'cut' | 'hang';
  /** "user:password" that every request must carry. */
  login: string | undefined;
  /** The clients that are waiting for an answer while it hangs. */
  waiting: number;
}

/** Serves one repository over Git's smart HTTP protocol on loopback, until the test ends. */
export async function serveRepository(repository: TestRepository): Promise<GitServer> {
  const state: GitServer = { url: '', behaviour: 'serve', login: undefined, waiting: 0 };

  async function answer(request: IncomingMessage, response: ServerResponse) {
    if (state.behaviour === 'hang') {
      state.waiting++;
      return request.socket.on('close', () => state.waiting--);
    }
    if (state.login && request.headers.authorization !== `Basic ${btoa(state.login)}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const isGreeting = request.method === 'GET';
    const { stdout } = await execa(
      'git',
      ['upload-pack', '--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : []), repository.root],
      {
        input: await buffer(request),
        env: { GIT_PROTOCOL: 'version=2' },
        encoding: 'buffer',
        stripFinalNewline: false,
        reject: false,
      },
    );
    response.setHeader('content-type', `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}`);
    if (state.behaviour === 'cut' && Buffer.from(stdout).includes('PACK')) {
      return response.write(stdout.subarray(0, stdout.length / 2), () => response.destroy());
    }
    return response.end(stdout);
  }

  const server = createServer(answer);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/repository`;
  return state;
}

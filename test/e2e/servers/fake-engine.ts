import http from 'node:http';
import { onTestFinished } from 'vitest';
import { listen } from './listen.ts';

/** An engine in a state that the real one is not in, until the test ends. Undefined is a 404. Returns its address. */
export async function serveFakeEngine(answer: (url: URL) => unknown): Promise<string> {
  const server = http.createServer((request, response) => {
    request.resume().on('end', () => {
      const body = answer(new URL(`${request.url}`, 'http://engine'));
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body || {}));
    });
  });
  const { port, close } = await listen(server);
  onTestFinished(close);
  return `tcp://127.0.0.1:${port}`;
}

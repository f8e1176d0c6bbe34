import { randomUUID } from 'node:crypto';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { createAuthority } from './authority.ts';
import { listen } from './listen.ts';
import type { Upstreams } from './upstreams.ts';

/** A mirror or a proxy on loopback that asks for a password. It ends with the test. */
export interface DownloadServer {
  /** What a user would set. */
  env: Record<string, string>;
  /** The part of the password that no encoding changes. */
  secret: string;
  /** The upstreams that it was asked for, with the right password. */
  served: Set<string>;
  /** Answers to these paths end halfway. */
  cut?: RegExp | undefined;
}

/** One server behind a private authority, with a path for each upstream. As many mirrors do, it lacks Debian's security. */
export async function serveMirrors(upstreams: Upstreams): Promise<DownloadServer> {
  const { secret, login, header } = createLogin();
  const { tls, caFile } = await createAuthority();
  const state: DownloadServer = { env: {}, secret, served: new Set() };
  const server = http.createServer(async (request, response) => {
    if (request.headers.authorization !== header) return refuse(response, 401, 'www-authenticate');
    const [, name = '', rest = ''] = /^\/([^/]*)(.*)/.exec(request.url ?? '') ?? [];
    if (!Object.hasOwn(upstreams, name)) return response.writeHead(404).end();
    state.served.add(name);
    const edit = name === 'pypi' ? (page: string) => page.replaceAll(upstreams.files, '/files') : undefined;
    await passOn(upstreams[name as keyof Upstreams] + rest, request, response, state.cut, edit);
  });
  const plain = await listen(server);
  // TLS ends in a server of its own, because Node's https answers apt's pipelined requests with 400.
  const front = createTlsServer(tls, (client) =>
    pipeline(client, net.connect(plain.port, '127.0.0.1'), client, () => {}),
  );
  const { port, close } = await listen(front);
  for (const stop of [plain.close, close]) onTestFinished(stop);
  const url = (name: keyof Upstreams) => `https://${login}@127.0.0.1:${port}/${name}`;
  state.env = {
    CONTRACT_APT: url('apt'),
    CONTRACT_CONDA: url('conda'),
    CONTRACT_PYPI: url('pypi'),
    GOPROXY: url('go'),
    CURL_CA_BUNDLE: caFile,
  };
  return state;
}

export async function serveProxy(upstreams: Upstreams): Promise<DownloadServer> {
  const { secret, login, header } = createLogin();
  const state: DownloadServer = { env: {}, secret, served: new Set() };
  const admit = (url: string) => {
    const known = Object.entries(upstreams).filter(([, upstream]) => new URL(upstream).origin === new URL(url).origin);
    for (const [name] of known) state.served.add(name);
    return known.length > 0;
  };
  const server = http.createServer(async (request, response) => {
    if (request.headers['proxy-authorization'] !== header) return refuse(response, 407, 'proxy-authenticate');
    if (!admit(`${request.url}`)) return response.writeHead(403).end();
    await passOn(`${request.url}`, request, response, state.cut);
  });
  server.on('connect', (request, client) => {
    client.on('error', () => {});
    if (request.headers['proxy-authorization'] !== header)
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    if (!admit(`https://${request.url}`)) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const { hostname, port } = new URL(`https://${request.url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, net.connect(Number(port || 443), hostname), client, () => {});
  });
  const { port, close } = await listen(server);
  onTestFinished(close);
  state.env = { HTTPS_PROXY: `http://${login}@127.0.0.1:${port}` };
  return state;
}

/** Its password has characters that a URL must encode. */
function createLogin(): { secret: string; login: string; header: string } {
  const secret = randomUUID();
  const password = `p@ss/${secret}`;
  return { secret, login: `ada:${encodeURIComponent(password)}`, header: `Basic ${btoa(`ada:${password}`)}` };
}

function refuse(response: ServerResponse, status: number, challenge: string): void {
  response.writeHead(status, { [challenge]: 'Basic realm="downloads"', 'content-length': 0 }).end();
}

/** Fetches the whole answer, so that it can be edited or cut. Neither the password nor a redirect is passed on. */
export async function passOn(
  url: string,
  { method, headers }: IncomingMessage,
  response: ServerResponse,
  cut?: RegExp,
  edit?: (page: string) => string,
): Promise<void> {
  try {
    const answer = await fetch(url, { method, headers: { accept: headers.accept ?? '*/*' }, redirect: 'manual' });
    const body = Buffer.from(
      edit ? Buffer.from(edit(await answer.text())) : new Uint8Array(await answer.arrayBuffer()),
    );
    const kept = [...answer.headers].filter(([name]) => /^(content-type|last-modified|docker-.*)$/.test(name));
    const length = method === 'HEAD' ? (answer.headers.get('content-length') ?? 0) : body.length;
    response.writeHead(answer.status, { ...Object.fromEntries(kept), 'content-length': length });
    if (cut?.test(url) && method === 'GET') response.write(body.subarray(0, body.length / 2), () => response.destroy());
    else response.end(body);
  } catch {
    response.destroy();
  }
}

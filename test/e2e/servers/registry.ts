import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { startLeader } from '../../../src/engine/container.ts';
import { exec } from '../../../src/engine/exec.ts';
import { followProgress, importImage, nameImage, removeImage } from '../../../src/engine/images.ts';
import { Tail } from '../../../src/host/tail.ts';
import { baseImage } from '../../../src/images/base.ts';
import type { ConnectedSession } from '../../../src/session/connect.ts';
import { withEngine } from '../../support/containers.ts';
import { passOn } from './downloads.ts';
import { awaitPort, freePort, listen } from './listen.ts';
import { withSession } from './session.ts';

export const LOGIN = 'ada:open-sesame';
const MANIFESTS = 'application/vnd.docker.distribution.manifest.v2+json, application/vnd.oci.image.manifest.v1+json';

export interface Registry {
  /** host:port for anyone. It has our base image as `base:1`. */
  open: string;
  /** host:port of the same images, for LOGIN only. */
  closed: string;
  /** The paths that were asked of `open`. */
  requests: string[];
  /** Its answers to these paths end halfway. */
  cut?: RegExp | undefined;
  /** Publishes our base image with these changes to its configuration, and returns the digest. */
  publish(name: string, changes?: { architecture?: string; config?: object }): Promise<string>;
  /** Publishes it once for each architecture under one name, and returns the digest of that list. */
  publishPlatforms(name: string, architectures: string[]): Promise<string>;
  /** Also removes from the engine all that was pulled from it. */
  close(): Promise<void>;
}

/** Debian's docker-registry on loopback, where an engine needs no TLS. A script may change the base image first. */
export async function serveRegistry(script?: string): Promise<Registry> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'contract-registry-'));
  const [user, password] = LOGIN.split(':') as [string, string];
  const { stdout: hash } = await execa('perl', ['-e', 'print crypt($ARGV[0], q($2b$04$) . q(.) x 22)', password]);
  writeFileSync(path.join(folder, 'logins'), `${user}:${hash}\n`);
  const [store, closed] = await Promise.all([
    start(folder, undefined),
    start(folder, { htpasswd: { realm: 'test', path: path.join(folder, 'logins') } }),
  ]);
  const front = await listen(
    http.createServer((request, response) => {
      registry.requests.push(`${request.url}`);
      return passOn(`http://${store.address}${request.url}`, request, response, registry.cut);
    }),
  );
  const registry: Registry = {
    open: `127.0.0.1:${front.port}`,
    closed: closed.address,
    requests: [],
    publish: (name, changes) => publish(store.address, name, changes),
    publishPlatforms: (name, architectures) => publishPlatforms(store.address, name, architectures),
    async close() {
      front.close();
      await Promise.all([store.stop(), closed.stop()]);
      rmSync(folder, { recursive: true });
      await forget([registry.open, registry.closed, store.address]);
    },
  };
  await withSession({}, async (session) => {
    const { engine } = session;
    const { image } = await baseImage(session);
    await nameImage(engine, script ? await changed(session, image.id, script) : image.id, `${store.address}/base:1`);
    const progress = await engine.docker
      .getImage(`${store.address}/base`)
      .push({ tag: '1', authconfig: { username: '', password: '', serveraddress: store.address } });
    await followProgress(engine, progress, () => {});
  });
  return registry;
}

async function changed({ engine, platform, signal }: ConnectedSession, image: string, script: string): Promise<string> {
  const { handle, release } = await startLeader(engine, { image, platform, network: false });
  try {
    const stdout = new Tail();
    if (await exec(handle, ['sh', '-c', script], { stdout, signal })) throw new Error(stdout.text());
    return await importImage(engine, (await handle.export()) as Readable, signal);
  } finally {
    release();
  }
}

async function start(folder: string, auth: object | undefined) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const file = path.join(folder, `${port}.yml`);
  const storage = { filesystem: { rootdirectory: path.join(folder, 'images') } };
  writeFileSync(file, JSON.stringify({ version: '0.1', storage, auth, http: { addr: address } }));
  const server = execa('docker-registry', ['serve', file], { stdio: 'ignore', reject: false });
  await awaitPort(port);
  return { address, stop: () => server.kill() && server };
}

/** Through the registry's own API, so that the engine has not seen the image before it pulls it. */
async function publish(address: string, name: string, changes: object | undefined): Promise<string> {
  const [repository, tag] = name.split(':');
  const call = async (url: string, init?: RequestInit) => {
    const answer = await fetch(new URL(url, `http://${address}/v2/${repository}/`), init);
    if (!answer.ok) throw new Error(`${url}: ${await answer.text()}`);
    return answer;
  };
  type Blob = { digest: string };
  const base = await call('/v2/base/manifests/1', { headers: { accept: MANIFESTS } });
  const manifest = (await base.json()) as {
    config: Blob;
    layers: Blob[];
  };
  const original = await (await call(`/v2/base/blobs/${manifest.config.digest}`)).text();
  const config = changes
    ? JSON.stringify({ ...JSON.parse(original), ...changes, author: `${address}/${name}` })
    : original;
  const digest = `sha256:${createHash('sha256').update(config).digest('hex')}`;
  for (const layer of manifest.layers) await call(`blobs/uploads/?from=base&mount=${layer.digest}`, { method: 'POST' });
  const upload = (await call('blobs/uploads/', { method: 'POST' })).headers.get('location');
  await call(`${upload}&digest=${digest}`, { method: 'PUT', body: config });
  const body = JSON.stringify({ ...manifest, config: { ...manifest.config, digest, size: Buffer.byteLength(config) } });
  const { headers } = await call(`manifests/${tag}`, {
    method: 'PUT',
    headers: { 'content-type': `${base.headers.get('content-type')}` },
    body,
  });
  return headers.get('docker-content-digest') as string;
}

async function publishPlatforms(address: string, name: string, architectures: string[]): Promise<string> {
  const url = `http://${address}/v2/${name.replace(':', '/manifests/')}`;
  const manifests = [];
  for (const architecture of architectures) {
    const digest = await publish(address, name, { architecture });
    const { headers } = await fetch(url, { method: 'HEAD', headers: { accept: MANIFESTS } });
    const [mediaType, size] = [headers.get('content-type'), Number(headers.get('content-length'))];
    manifests.push({ mediaType, size, digest, platform: { os: 'linux', architecture } });
  }
  const mediaType = 'application/vnd.oci.image.index.v1+json';
  const body = JSON.stringify({ schemaVersion: 2, mediaType, manifests });
  const { headers } = await fetch(url, { method: 'PUT', headers: { 'content-type': mediaType }, body });
  return headers.get('docker-content-digest') as string;
}

function forget(addresses: string[]): Promise<void> {
  return withEngine(async (engine) => {
    const names = (await engine.docker.listImages()).flatMap(({ RepoTags, RepoDigests }) => [
      ...(RepoTags ?? []),
      ...(RepoDigests ?? []),
    ]);
    for (const name of names) if (addresses.includes(name.split('/')[0] as string)) await removeImage(engine, name);
  });
}

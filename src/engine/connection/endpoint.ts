import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError } from '../../errors.ts';
import type { Host } from '../../host/host.ts';
import { dockerFolder, readDockerFile } from './docker-config.ts';

export interface Endpoint {
  url: string;
  /** How it was found, in words. */
  origin: string;
  /** The user named it, so no other engine may stand in for it. */
  chosen: boolean;
  tls?: { folder: string; verify: boolean };
}

/** Where an engine may be, in the order to try: as the Docker CLI finds it, then the usual sockets of others. */
export function candidateEndpoints(host: Host): Endpoint[] {
  const { env } = host;
  if (env.DOCKER_HOST) {
    const verify = Boolean(env.DOCKER_TLS_VERIFY);
    const tls = verify || env.DOCKER_TLS ? { folder: env.DOCKER_CERT_PATH || dockerFolder(host), verify } : undefined;
    const url = env.DOCKER_HOST.includes('://') ? env.DOCKER_HOST : `tcp://${env.DOCKER_HOST}`;
    return [{ url, origin: 'DOCKER_HOST', chosen: true, tls }];
  }
  const context =
    env.DOCKER_CONTEXT || readDockerFile<{ currentContext?: string }>(host, 'config.json')?.currentContext;
  if (context && context !== 'default') return [contextEndpoint(host, context)];
  return usualSockets(host).map(([origin, url]) => ({ url, origin: `the usual socket of ${origin}`, chosen: false }));
}

function contextEndpoint(host: Host, name: string): Endpoint {
  const id = createHash('sha256').update(name).digest('hex');
  const docker = readDockerFile<{ Endpoints?: { docker?: { Host?: string; SkipTLSVerify?: boolean } } }>(
    host,
    path.join('contexts', 'meta', id, 'meta.json'),
  )?.Endpoints?.docker;
  if (!docker?.Host) {
    throw new EnvironmentError('engine', `the Docker context "${name}" does not exist`, {
      fix: 'Choose another with: docker context use NAME',
    });
  }
  const folder = path.join(dockerFolder(host), 'contexts', 'tls', id, 'docker');
  const tls = existsSync(folder) ? { folder, verify: !docker.SkipTLSVerify } : undefined;
  return { url: docker.Host, origin: `the Docker context "${name}"`, chosen: true, tls };
}

function usualSockets({ platform, env, home }: Host): [engine: string, url: string][] {
  if (platform === 'win32') {
    return [
      ['Docker', 'npipe:////./pipe/docker_engine'],
      ['Docker Desktop', 'npipe:////./pipe/dockerDesktopLinuxEngine'],
      ['Podman', 'npipe:////./pipe/podman-machine-default'],
    ];
  }
  const sockets: [string, string | undefined, string][] = [
    ['Docker', '/var/run', 'docker.sock'],
    ['rootless Docker', env.XDG_RUNTIME_DIR, 'docker.sock'],
    ['Docker Desktop', home, platform === 'darwin' ? '.docker/run/docker.sock' : '.docker/desktop/docker.sock'],
    ['rootless Podman', env.XDG_RUNTIME_DIR, 'podman/podman.sock'],
    ['Podman', '/run', 'podman/podman.sock'],
    ['Podman machine', env.TMPDIR, 'podman/podman-machine-default-api.sock'],
    ['Colima', home, '.colima/default/docker.sock'],
    ['Colima', home, '.config/colima/default/docker.sock'],
    ['Rancher Desktop', home, '.rd/docker.sock'],
    ['OrbStack', home, '.orbstack/run/docker.sock'],
  ];
  return sockets.flatMap(([engine, folder, file]) =>
    folder ? [[engine, `unix://${path.posix.join(folder, file)}`]] : [],
  );
}

import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { socketPathOf } from '../../../src/engine/connection/transport.ts';
import { currentHost } from '../../../src/host/host.ts';
import { findProgram } from '../../../src/host/system-packages.ts';
import { withEngine } from '../../support/containers.ts';
import { temporaryFolder, writeFiles } from '../../support/repository.ts';
import { createAuthority } from './authority.ts';
import { awaitPort, freePort, listen } from './listen.ts';

export type EngineVariables = { DOCKER_HOST: string } & Record<string, string>;

export function engineSocket(): Promise<string> {
  return withEngine(async ({ endpoint }) => socketPathOf(endpoint) as string);
}

/** The engine behind TLS on loopback, for clients with a certificate, until the test ends. */
export async function serveOverTls(): Promise<EngineVariables> {
  const [authority, socket] = await Promise.all([createAuthority(), engineSocket()]);
  const server = tls.createServer({ ...authority.tls, requestCert: true, allowHalfOpen: true }, (client) => {
    pipeline(client, net.connect({ path: socket, allowHalfOpen: true }), client, () => {});
  });
  const { port, close } = await listen(server);
  onTestFinished(close);
  return { DOCKER_HOST: `tcp://127.0.0.1:${port}`, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: authority.folder };
}

/** The engine behind OpenSSH on loopback, for one new key, until the test ends. */
export async function serveOverSsh(): Promise<EngineVariables> {
  const folder = temporaryFolder();
  const file = (name: string) => path.join(folder, name);
  const [port, socket] = await Promise.all([freePort(), engineSocket()]);
  for (const name of ['server-key', 'client-key']) await execa`ssh-keygen -q -t ed25519 -N ${''} -f ${file(name)}`;
  writeFiles(folder, {
    'server.conf': `ListenAddress 127.0.0.1:${port}\nHostKey "${file('server-key')}"\nAuthorizedKeysFile "${file('client-key.pub')}"
      StrictModes no\nPidFile none\nAuthenticationMethods publickey\nKexAlgorithms curve25519-sha256\nSetEnv "HOME=${folder}"`,
    'known-hosts': `[127.0.0.1]:${port} ${readFileSync(file('server-key.pub'))}`,
    'client.conf': `IdentityFile "${file('client-key')}"\nIdentitiesOnly yes\nUserKnownHostsFile "${file('known-hosts')}"\nBatchMode yes`,
    // No variable moves ssh's configuration, and the user's own must stay as it is.
    'bin/ssh': `#!/bin/sh\nexec ${findProgram(currentHost(), 'ssh')} -F "${file('client.conf')}" "$@"\n`,
  });
  chmodSync(file('bin/ssh'), 0o755);
  // As root, sshd needs this folder, which its service would make.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
  const program = findProgram(currentHost(), 'sshd') ?? 'sshd';
  const sshd = execa(program, ['-D', '-e', '-f', file('server.conf')], { stdio: 'ignore', reject: false });
  onTestFinished(() => void sshd.kill());
  await awaitPort(port);
  return {
    DOCKER_HOST: `ssh://${os.userInfo().username}@127.0.0.1:${port}${socket}`,
    PATH: `${file('bin')}${path.delimiter}${process.env.PATH}`,
  };
}

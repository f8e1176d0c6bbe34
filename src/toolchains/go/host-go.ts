import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { trustedFolder } from '../../host/folders.ts';
import type { ConnectedSession } from '../../session/connect.ts';

/** A tar of the host's Go, if it is that very version for the containers' platform. Only Linux can have one. */
export async function packHostGo(
  { host, platform, signal }: ConnectedSession,
  version: string,
): Promise<Readable | undefined> {
  // Not in the checkout, whose go.mod could ask for another toolchain.
  const options = {
    cwd: trustedFolder,
    env: { ...host.env, GOTOOLCHAIN: 'local' },
    reject: false,
    cancelSignal: signal,
  };
  const { stdout } = await execa('go', ['env', 'GOVERSION', 'GOHOSTOS', 'GOHOSTARCH', 'GOROOT'], {
    ...options,
    lines: true,
  });
  const [found, system, architecture, root] = stdout ?? [];
  if (found !== `go${version}` || `${system}/${architecture}` !== platform || !root) return undefined;
  return execa('tar', ['--create', '--dereference', '--directory', root, '.'], {
    ...options,
    buffer: false,
  }).readable();
}

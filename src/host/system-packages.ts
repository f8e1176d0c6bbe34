import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { EnvironmentError, messageOf } from '../errors.ts';
import type { Host } from './host.ts';

/** Also looks where Linux keeps the programs that only root has on its PATH. */
export function findProgram({ env }: Host, name: string): string | undefined {
  const folders = [...(env.PATH ?? '').split(path.delimiter), '/usr/sbin', '/sbin'].filter((folder) =>
    path.isAbsolute(folder),
  );
  return folders.map((folder) => path.join(folder, name)).find((file) => existsSync(file));
}

/** Only with the user's consent: see `--setup`. */
export async function installSystemPackages(host: Host, packages: string[], signal: AbortSignal): Promise<void> {
  if (!findProgram(host, 'apt-get')) {
    throw new EnvironmentError('setup', `cannot install ${packages.join(' and ')}: this Linux has no apt-get`, {
      fix: "Install Docker or Podman with your distribution's package manager, then run again.",
    });
  }
  const aptGet = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  // One unreachable third-party source fails the update, although the install may not need it.
  await runAsRoot([...aptGet, 'update'], signal).catch(() => {});
  await runAsRoot([...aptGet, 'install', '--yes', ...packages], signal);
}

export async function runAsRoot(command: string[], signal: AbortSignal): Promise<void> {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', ...(process.stdin.isTTY ? [] : ['--non-interactive'])];
  const [program, ...args] = [...sudo, ...command] as [string, ...string[]];
  try {
    await execa(program, args, { stdin: 'ignore', cancelSignal: signal });
  } catch (cause) {
    signal.throwIfAborted();
    throw new EnvironmentError('setup', messageOf(cause), { fix: 'This step needs root, through sudo.', cause });
  }
}

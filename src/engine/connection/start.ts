import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError, hasCode } from '../../errors.ts';
import type { Host } from '../../host/host.ts';
import { findProgram, installSystemPackages, runAsRoot } from '../../host/system-packages.ts';
import { connectEngine, type Engine } from '../engine.ts';

const LOG_FILE = '/var/log/dockerd.log';
const START_TIMEOUT_MS = 60_000;

/** Installs Docker if it is missing and starts it. For Linux, with consent, once no engine has answered. */
export async function startEngine(host: Host, signal: AbortSignal): Promise<Engine> {
  if (!findProgram(host, 'dockerd')) await installSystemPackages(host, ['docker.io'], signal);
  const hasSystemd = existsSync('/run/systemd/system');
  // Debian's init script raises a limit that a container or a small virtual machine may forbid.
  const direct = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" setsid -f dockerd >>"$0" 2>&1 </dev/null', LOG_FILE];
  await runAsRoot(hasSystemd ? ['systemctl', 'start', 'docker'] : direct, signal);
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(100, undefined, { signal })) {
    try {
      return await connectEngine(host);
    } catch (error) {
      // Joining the docker group takes a new login. This lasts until the engine next starts.
      if (hasCode(error, 'engine-permission'))
        await runAsRoot(['chown', `${process.getuid?.()}`, '/var/run/docker.sock'], signal);
      else if (!hasCode(error, 'no-engine')) throw error;
    }
  }
  throw new EnvironmentError('setup', 'Docker was started but does not answer', {
    fix: `Its log tells why: ${hasSystemd ? 'journalctl -u docker' : LOG_FILE}`,
  });
}

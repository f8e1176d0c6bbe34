import { execa } from 'execa';
import { trustedFolder } from '../host/folders.ts';
import type { Host } from '../host/host.ts';

// A process of its own, so that it acts even when ours is killed: its input closes either way.
const PROGRAM = String.raw`
  const [, pid, platform] = process.argv;
  process.stdin.resume().on('close', () => {
    if (platform !== 'win32') return process.kill(-pid, 'SIGKILL');
    const taskkill = process.env.SystemRoot + '\\System32\\taskkill.exe';
    require('node:child_process').spawnSync(taskkill, ['/pid', pid, '/t', '/f'], { windowsHide: true });
  });`;

export interface Reaper {
  reap(): void;
  dismiss(): Promise<void>;
}

/** Ends a process and all its children on request, or when we die. On POSIX it must lead a process group. */
export function startReaper(pid: number, { platform }: Host): Reaper {
  const reaper = execa(process.execPath, ['--eval', PROGRAM, String(pid), platform], {
    cwd: trustedFolder,
    env: { NODE_OPTIONS: '' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    reject: false,
  });
  return {
    reap: () => void reaper.stdin.end(),
    async dismiss() {
      reaper.kill('SIGKILL');
      await reaper;
    },
  };
}

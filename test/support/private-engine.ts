import { mkdtempSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { withEngine } from './containers.ts';

/** A second Docker daemon that a test may stop, fill or empty. It has no network, and a small disk in memory. */
export interface PrivateEngine {
  env: NodeJS.ProcessEnv;
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Leaves the disk this many bytes of room, or with undefined all that it had. */
  leaveRoom(bytes: number | undefined): Promise<void>;
  remove(): Promise<void>;
}

const asRoot = (...command: string[]) => {
  const [program, ...args] = [...(process.getuid?.() === 0 ? [] : ['sudo', '--non-interactive']), ...command];
  return execa(program as string, args);
};

export async function createPrivateEngine(): Promise<PrivateEngine> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'engine-'));
  const [disk, socket, pidFile, config] = ['disk', 'docker.sock', 'pid', 'daemon.json'].map((name) =>
    path.join(folder, name),
  ) as [string, string, string, string];
  const settings = {
    'data-root': `${disk}/data`,
    'exec-root': `${folder}/run`,
    pidfile: pidFile,
    hosts: [`unix://${socket}`],
  };
  const isolation = {
    iptables: false,
    group: `${process.getgid?.()}`,
    'shutdown-timeout': 1,
    'containerd-namespace': path.basename(folder),
  };
  writeFileSync(config, JSON.stringify({ ...settings, ...isolation }));
  await asRoot('mount', '--mkdir', '--types=tmpfs', '--options=size=3g', 'tmpfs', disk);

  const env = { ...process.env, DOCKER_HOST: `unix://${socket}` };
  let running: Promise<unknown> | undefined;
  const stop = async () => {
    if (running) await asRoot('sh', '-c', 'kill "$(cat "$0")"', pidFile);
    await running;
    running = undefined;
  };
  return {
    env,
    stop,
    async start() {
      // In a network of its own, so that it cannot disturb the real engine's bridge.
      running = asRoot('unshare', '--net', '--mount', 'dockerd', '--config-file', config).catch(() => {});
      await vi.waitFor(() => withEngine(async () => {}, env), { timeout: 60_000 });
    },
    async leaveRoom(bytes) {
      const used = Number((await execa('df', ['--output=used', '--block-size=1', disk])).stdout.split('\n')[1]);
      await asRoot('mount', `--options=remount,size=${bytes === undefined ? '3g' : used + bytes}`, disk);
    },
    async remove() {
      await stop();
      await asRoot('umount', '--lazy', disk);
      await asRoot('rm', '-rf', folder);
    },
  };
}

/** Copies images from the real engine, which has the network to make them. */
export async function copyImages(names: string[], { env }: PrivateEngine): Promise<void> {
  await execa('docker', ['save', ...names], { buffer: false }).pipe('docker', ['load', '--quiet'], { env });
}

import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import type { GitContext } from '../../src/git/context.ts';
import { toolkitRoot } from '../../src/host/folders.ts';
import { currentHost } from '../../src/host/host.ts';
import { type SnapshotOptions, takeSnapshot } from '../../src/snapshots/snapshot.ts';
import type { ProjectSnapshot, Snapshot, Transfer } from '../../src/snapshots/types.ts';
import { type TestRepository, temporaryFolder } from '../support/repository.ts';

export function createContext(): GitContext {
  return { host: currentHost(), cacheFolder: temporaryFolder(), signal: new AbortController().signal };
}

export async function snapshotOf(folder: string, options: Partial<SnapshotOptions> = {}): Promise<ProjectSnapshot> {
  const snapshot = await takeSnapshot(folder, { ...createContext(), ...options });
  onTestFinished(snapshot.dispose);
  return snapshot;
}

/** Runs docker/checkout.sh on this machine, which needs GNU's tools. */
export async function checkOut(folder: string, transfer: Transfer | undefined, ...flags: string[]): Promise<void> {
  const script = path.join(toolkitRoot, 'docker', 'checkout.sh');
  if (transfer) await execa('sh', [script, folder, ...flags], { input: transfer.open() });
}

/** Every regular file's text. */
export async function textsOf(snapshot: Snapshot): Promise<Record<string, string>> {
  const texts: Record<string, string> = {};
  for (const [name, { mode }] of await snapshot.entries()) {
    if (mode.startsWith('100')) texts[name] = String(await snapshot.read(name));
  }
  return texts;
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** The name and content of everything below a folder, .git included. */
export function fingerprint(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => {
      const file = path.join(folder, name);
      return lstatSync(file).isFile() ? `${name} ${sha256(readFileSync(file))}` : name;
    });
}

export function stubEnv(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Gives the test a user whose Git configuration is this text. */
export function stubUserConfig(text: string): void {
  const file = path.join(temporaryFolder(), 'gitconfig');
  writeFileSync(file, text);
  stubEnv({ GIT_CONFIG_GLOBAL: file, GIT_CONFIG_NOSYSTEM: '1', no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' });
}

export function redirect(url: string, target: string): string {
  return `[url "${target.replaceAll('\\', '/')}"]\n\tinsteadOf = ${url}\n`;
}

/** Commits `before`, then saves `after` with the same modification time, as a rule within the same second. */
export function editUnseen(
  repository: TestRepository,
  name: string,
  before: string,
  after: string,
  time: number,
): void {
  const save = (text: string) => utimesSync(repository.write({ [name]: text }).path(name), time, time);
  save(before);
  repository.commit();
  save(after);
}

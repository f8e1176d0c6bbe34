import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { startLeader } from '../../../src/engine/container.ts';
import type { Engine } from '../../../src/engine/engine.ts';
import { exec } from '../../../src/engine/exec.ts';
import { Tail } from '../../../src/host/tail.ts';

/** Does the work, and fails if the secret shows meanwhile among the arguments of any process. */
export async function watchingProcesses<Result>(secret: string, work: () => Promise<Result>): Promise<Result> {
  const seen = new Set<string>();
  const timer = setInterval(() => {
    for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
      const words = readIfPresent(`/proc/${pid}/cmdline`);
      if (words.includes(secret)) seen.add(words);
    }
  }, 200);
  const result = await work().finally(() => clearInterval(timer));
  expect([...seen]).toEqual([]);
  return result;
}

/** The files of the image and of the volume that hold the secret, and `metadata` if its configuration or history does. */
export async function leaksInImage(engine: Engine, id: string, secret: string, volume?: string): Promise<string[]> {
  const image = engine.docker.getImage(id);
  const metadata = JSON.stringify(await Promise.all([image.inspect(), image.history()]));
  const mounts = volume ? { '/cache': volume } : undefined;
  const container = await startLeader(engine, { image: id, platform: engine.platform, network: false, mounts });
  const stdout = new Tail();
  // The toolchains are hundreds of megabytes, and were there before the secret was.
  const search =
    'find / /cache -xdev \\( -path /usr -o -path /opt/go -o -path /opt/tools -o -path /opt/python \\) -prune -o -type f -print0 2>/dev/null | xargs -0 bash -c \'printenv SECRET | grep -lF -f - "$@"\' bash';
  const options = { stdout, env: { SECRET: secret }, signal: AbortSignal.timeout(120_000) };
  await exec(container.handle, ['bash', '-c', search], options).finally(container.release);
  return [...(metadata.includes(secret) ? ['metadata'] : []), ...stdout.text().split('\n').filter(Boolean)];
}

export function leaksInFolder(folder: string, secret: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => readIfPresent(path.join(folder, name)).includes(secret));
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

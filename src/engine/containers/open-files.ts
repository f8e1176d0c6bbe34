import { Writable } from 'node:stream';
import type Docker from 'dockerode';

// GitHub's runners have this soft limit. Docker 29 gives 1,024, and earlier ones a million or more.
const GITHUB_LIMIT = 65_536;

/**
 * What a leader prints first. Asking the engine for a limit would keep the container from starting wherever the engine's
 * own is lower, so each command sets its own, as far as the hard limit allows.
 */
export const PRINT_LIMITS = 'echo "$(ulimit -Sn) $(ulimit -Hn)"';

const prefixes = new WeakMap<Docker.Container, Promise<string[]>>();

/** Takes a leader's output. `applyTo` then makes its commands follow what it printed. */
export function readLimits(): { output: Writable; applyTo(handle: Docker.Container, ended: Promise<void>): void } {
  let text = '';
  let announce = () => {};
  const printed = new Promise<void>((resolve) => (announce = resolve));
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (!text.includes('\n')) text += chunk;
      if (text.includes('\n')) announce();
      done();
    },
  });
  const prefix = (ended: Promise<void>) => Promise.race([printed, ended]).then(() => limitPrefix(text));
  return { output, applyTo: (handle, ended) => void prefixes.set(handle, prefix(ended)) };
}

export async function withLimit(handle: Docker.Container, command: string[]): Promise<string[]> {
  return [...((await prefixes.get(handle)) ?? []), ...command];
}

export function limitPrefix(printed: string): string[] {
  const [, soft, hard] = /^(\d+) (\d+)$/m.exec(printed)?.map(Number) ?? [];
  const wanted = hard && Math.min(hard, GITHUB_LIMIT);
  return wanted === soft ? [] : ['/usr/bin/prlimit', `--nofile=${wanted}:`, '--'];
}

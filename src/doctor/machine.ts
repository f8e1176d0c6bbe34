import prettyBytes from 'pretty-bytes';
import { engineAdvice } from '../engine/connection/advice.ts';
import type { Finding } from './finding.ts';

const SEEKDB_MEMORY = 2 * 2 ** 30;
// The toolchains and one suite's images take about one gigabyte, and each further suite some more.
const DISK = { needed: 1e9, comfortable: 5e9 };

export function judgeArchitecture(enginePlatform: string): Finding {
  const check = 'architecture';
  if (enginePlatform === 'linux/amd64') return { check, status: 'ok', message: enginePlatform };
  if (enginePlatform === 'linux/arm64') {
    const message = `${enginePlatform}; to match a CI on x86 under emulation, pass --platform linux/amd64`;
    return { check, status: 'ok', message };
  }
  const fix = 'Use an engine on one of those, through DOCKER_HOST or a Docker context.';
  return { check, status: 'problem', message: `${enginePlatform}, and suites need linux/amd64 or linux/arm64`, fix };
}

export function judgeMemory(bytes: number, platform: NodeJS.Platform): Finding {
  const message = `the engine has ${prettyBytes(bytes, { binary: true })}`;
  if (bytes >= SEEKDB_MEMORY) return { check: 'memory', status: 'ok', message };
  const fix = engineAdvice(platform).memory;
  return { check: 'memory', status: 'warning', message: `${message}, and SeekDB alone needs 2 GiB`, fix };
}

export function judgeDisk(freeBytes: number | undefined, platform: NodeJS.Platform): Finding {
  const check = 'disk';
  if (freeBytes === undefined)
    return { check, status: 'unchecked', message: "only a container sees the engine's disk" };
  const message = `${prettyBytes(freeBytes)} free for images`;
  if (freeBytes >= DISK.comfortable) return { check, status: 'ok', message };
  return { check, status: freeBytes < DISK.needed ? 'problem' : 'warning', message, fix: engineAdvice(platform).disk };
}

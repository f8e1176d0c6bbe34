import { randomBytes } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import os from 'node:os';
import { hasCode } from '../errors.ts';
import { digestOf } from './digest.ts';

// A process id means something only among its own processes, and engines and caches can be shared. WSL distributions
// and containers may have the same host name, but each has a process namespace of its own.
const MACHINE = digestOf(
  os.hostname(),
  os.platform(),
  onLinux(() => readlinkSync('/proc/self/ns/pid')),
  onLinux(() => readFileSync('/etc/machine-id', 'utf8')),
).slice(0, 8);

/** A new name that tells which process made a container, volume or folder, so that another can sweep it. */
export function ownedName(prefix: string): string {
  return `${prefix}-${MACHINE}-${process.pid}-${randomBytes(3).toString('hex')}`;
}

/** False too if it is not such a name, or that process ran on another machine. */
export function ownerHasEnded(name: string, prefix: string): boolean {
  const [start, machine, pid] = name.split('-');
  if (start !== prefix || machine !== MACHINE) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

/** Whether it is such a name, from a process that we cannot see. */
export function ownerIsElsewhere(name: string, prefix: string): boolean {
  return name.startsWith(`${prefix}-`) && !name.startsWith(`${prefix}-${MACHINE}-`);
}

function onLinux(read: () => string): string | undefined {
  try {
    return os.platform() === 'linux' ? read() : undefined;
  } catch {
    return undefined;
  }
}

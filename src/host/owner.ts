import { randomBytes } from 'node:crypto';
import os from 'node:os';
import { hasCode } from '../errors.ts';
import { digestOf } from './digest.ts';

// A process id means something only on its own machine, and engines and caches can be shared.
const MACHINE = digestOf(os.hostname(), os.platform()).slice(0, 6);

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

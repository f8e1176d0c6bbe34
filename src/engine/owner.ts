import os from 'node:os';
import { hasCode } from '../errors.ts';
import { digestOf } from '../host/digest.ts';

/** On everything we create. */
export const LABEL = 'dev.contractbox';

const machine = digestOf(os.hostname(), os.platform()).slice(0, 6);

/** A name that tells which process made a container or volume. Labels would not do: images pass them on. */
export function ownedName(): string {
  return `cbox-${machine}-${process.pid}-${Math.random().toString(36).slice(2, 8)}`;
}

/** Whether the process that made it has ended; undefined if it is not ours or that process ran on another machine. */
export function ownerHasEnded(name: string): boolean | undefined {
  const [, owner, pid] = /^\/?cbox-(\w+)-(\d+)-\w+$/.exec(name) ?? [];
  if (owner !== machine) return undefined;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

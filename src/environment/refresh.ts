import { unpinnedBelow } from '../images/traced/traced.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Provisioned } from './provision.ts';

const MAX_AGE_MS = 10 * 60_000;

export interface Recheck {
  /** The run's images are out of date. Provisioning again gives the new ones, or the error of their install. */
  changed: boolean;
  /** What could not be resolved again, for the result. */
  differences: string[];
}

/** Resolves again those of a run's unpinned dependencies that are too old. It is meant to run beside the tests. */
export async function recheck(session: ConnectedSession, { image }: Provisioned): Promise<Recheck> {
  const since = Date.now() - MAX_AGE_MS;
  const differences: string[] = [];
  for (const install of await unpinnedBelow(session, image)) {
    const { changed, resolvedAt, isOffline } = await install.resolveAgain(since);
    // Those above it are made again anyway.
    if (changed) return { changed, differences: [] };
    if (!isOffline) continue;
    const age = describeAge(Date.now() - resolvedAt);
    differences.push(`${install.title}: unpinned dependencies are ${age} old, since their index is out of reach`);
  }
  return { changed: false, differences };
}

function describeAge(milliseconds: number): string {
  const minutes = Math.max(1, Math.round(milliseconds / 60_000));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / (24 * 60))} days`;
}

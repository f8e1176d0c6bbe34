import type { Engine } from '../engine/engine.ts';
import type { ProjectSnapshot } from '../git/types.ts';
import type { Host } from '../host/host.ts';
import type { Settings } from '../host/settings.ts';
import type { PlatformLock } from '../project/lock.ts';
import type { NetworkAccess } from './network.ts';

/** What provisioning needs from its surroundings. One serves all the suites of a run, so that they share work. */
export interface Workshop {
  engine: Engine;
  platform: string;
  host: Host;
  settings: Settings;
  cacheFolder: string;
  signal: AbortSignal;
  /** Keeps apart everything that a checkout's own code has touched. */
  projectId: string;
  /** Still being taken while the shared images are looked up. */
  snapshot: Promise<ProjectSnapshot>;
  lock: PlatformLock | undefined;
  /** The host's extra certificate authorities. */
  certificates: string[];
  /** Throw `Cold` in place of making anything. */
  lookOnly: boolean;
  /** Whether we may install a program on the host. */
  mayInstall(what: string): Promise<boolean>;
  network(): Promise<NetworkAccess>;
  /** Reports slow work, with its time and output. */
  phase<Result>(title: string, work: (log: (line: string) => void) => Promise<Result>): Promise<Result>;
  /** Does the work of each key once. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
  onClose(release: () => unknown): void;
}

export class Cold extends Error {}

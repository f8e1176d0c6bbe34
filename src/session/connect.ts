import type { Engine } from '../engine/engine.ts';
import { sweep } from '../engine/sweep.ts';
import { extraCertificates } from '../host/certificates.ts';
import type { PlatformLock } from '../project/lock.ts';
import { obtainEngine } from './engine.ts';
import { type NetworkAccess, openNetwork } from './network.ts';
import type { Session } from './session.ts';

/** A session that has its engine. One serves all the suites of a run, so that they share work. */
export interface ConnectedSession extends Session {
  engine: Engine;
  platform: string;
  lock: PlatformLock | undefined;
  /** The host's extra certificate authorities. */
  certificates: string[];
  /** Throw `NotCached` in place of making anything. */
  lookOnly: boolean;
  network(): Promise<NetworkAccess>;
}

export class NotCached extends Error {}

/** The engine is looked for once, however often this is called. */
export async function connect(session: Session): Promise<ConnectedSession> {
  const { host, options, settings, project, signal } = session;
  const connection = await session.once('engine', async () => {
    const engine = await obtainEngine(host, options, signal);
    session.onClose(engine.close);
    const platform = options.platform ?? engine.platform;
    const network = async () => {
      const access = await openNetwork(engine, host.platform, settings);
      session.onClose(access.close);
      return access;
    };
    return {
      engine,
      platform,
      lock: project.lock?.platforms[platform],
      certificates: extraCertificates(host, settings),
      lookOnly: false,
      network: () => session.once('network', network),
    };
  });
  return { ...connection, ...session };
}

/** Starts removing what killed runs left, and finishes before the session closes. */
export function sweepInBackground(session: ConnectedSession): void {
  const sweeping = session.once('sweep', () => sweep(session.engine).catch(() => {}));
  session.onClose(() => sweeping);
}

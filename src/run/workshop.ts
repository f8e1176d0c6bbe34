import { sweep } from '../engine/sweep.ts';
import { extraCertificates } from '../host/certificates.ts';
import { digestOf } from '../host/digest.ts';
import { openNetwork } from '../provision/network.ts';
import type { Workshop } from '../provision/workshop.ts';
import { mayInstall, obtainEngine } from './engine.ts';
import type { Session } from './session.ts';

/** Connects the session to an engine, once. */
export function workshopOf(session: Session): Promise<Workshop> {
  return session.once('workshop', async () => {
    const { host, options, settings, project, signal } = session;
    const engine = await obtainEngine(host, options, signal);
    session.onClose(engine.close);
    const platform = options.platform ?? engine.platform;
    return {
      ...{ engine, platform, host, settings, signal },
      cacheFolder: session.cacheFolder,
      projectId: digestOf(project.directory),
      snapshot: session.snapshot,
      lock: project.lock?.platforms[platform],
      certificates: extraCertificates(host, settings),
      lookOnly: false,
      mayInstall: (what) => mayInstall(options, what),
      network: () =>
        session.once('network', async () => {
          const access = await openNetwork(engine, host.platform, settings);
          session.onClose(access.close);
          return access;
        }),
      phase: (title, work) => runPhase(session, title, work),
      once: session.once,
      onClose: session.onClose,
    };
  });
}

/** Starts removing what killed runs left, and finishes before the session closes. */
export function sweepInBackground(session: Session, { engine }: Workshop): void {
  const sweeping = session.once('sweep', () => sweep(engine).catch(() => {}));
  session.onClose(() => sweeping);
}

async function runPhase<Result>(
  { emit, redact, phases }: Session,
  title: string,
  work: (log: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const start = performance.now();
  let succeeded = false;
  emit({ type: 'phase-start', title });
  try {
    const result = await work((line) => emit({ type: 'phase-output', title, line: redact(line) }));
    succeeded = true;
    return result;
  } finally {
    const seconds = secondsSince(start);
    phases.push({ title, seconds });
    emit({ type: 'phase-end', title, seconds, succeeded });
  }
}

export function secondsSince(start: number): number {
  return Math.round(performance.now() - start) / 1000;
}

import { connect } from '../session/connect.ts';
import type { Session } from '../session/session.ts';
import { DIRECTORY, writeMetadata } from './metadata.ts';
import { lastUsed, markUsed } from './usage.ts';

const MARKER = 'trimmed';
// Measuring is slow, and a warm run adds only its own folder.
const AFTER_BUILDING_MS = 10 * 60_000;
const OTHERWISE_MS = 24 * 3600_000;

/** Notes where the project keeps its runs, and now and then trims the cache. No failure of this is the run's. */
export async function tidyAfterRun(session: Session): Promise<void> {
  const { cacheFolder, project, phases, signal } = session;
  try {
    writeMetadata(session, DIRECTORY, project.directory);
    const wait = phases.length > 0 ? AFTER_BUILDING_MS : OTHERWISE_MS;
    if (signal.aborted || !session.has('engine') || Date.now() - lastUsed(cacheFolder, MARKER) < wait) return;
    markUsed(cacheFolder, MARKER);
    await (await import('./cache.ts')).trimCache(await connect(session));
  } catch {
    // The next run tries again.
  }
}

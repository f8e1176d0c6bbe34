import type { RunEvent } from '../session/options.ts';
import { followDownloads } from './downloads.ts';

/** How often a log that is not a terminal hears of a long phase. */
const QUIET_MS = 10_000;

export interface Detail {
  title: string;
  text: string;
  /** Whether it is time to print it where there is no live line. */
  isDue: boolean;
}

/** Gives, for each line of a phase's output, what to show of it. */
export function followPhases(now = Date.now): (event: RunEvent) => Detail | undefined {
  const phases = new Map<string, { describe(line: string): string; shownAt: number }>();
  return (event) => {
    if (event.type === 'phase-start') phases.set(event.title, { describe: followDownloads(), shownAt: now() });
    if (event.type !== 'phase-output') return undefined;
    const phase = phases.get(event.title);
    const text = phase?.describe(event.line);
    if (!phase || !text) return undefined;
    const isDue = now() - phase.shownAt >= QUIET_MS;
    if (isDue) phase.shownAt = now();
    return { title: event.title, text, isDue };
  };
}

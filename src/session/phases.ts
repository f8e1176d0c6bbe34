import { secondsSince } from '../host/units.ts';
import type { Session } from './session.ts';

export async function runPhase<Result>(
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

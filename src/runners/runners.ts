import { type Tally, tallyEvents } from '../policy/tally.ts';
import { pytest } from './pytest/pytest.ts';
import type { Recording, Runner } from './runner.ts';

export const RUNNERS: Runner[] = [pytest];

/** The runner of a suite that has no `run`. */
export const DEFAULT_RUNNER = pytest;

/** The `files` of a step that make each test session that it starts record itself, however it is started. */
export function recordingFiles(recording: Recording = { judged: false }): Record<string, string> {
  return Object.assign({}, ...RUNNERS.map((runner) => runner.recordingFiles(recording)));
}

/** One for each session, in the order in which a runner's sessions began. `exitCode` is that of their process. */
export function tallyRecords(records: ReadonlyMap<string, Buffer>, exitCode?: number): Tally[] {
  return [...records.keys()].sort().flatMap((name) => {
    const runner = RUNNERS.find((candidate) => name.startsWith(`${candidate.name}-`));
    return runner ? tallyEvents(runner.readEvents(records.get(name) as Buffer), runner.wording, exitCode) : [];
  });
}

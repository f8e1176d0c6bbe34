import pLimit from 'p-limit';
import { readMetadata, writeMetadata } from '../cache/metadata.ts';
import type { SuiteResult } from '../report/receipt.ts';
import type { Session } from '../session/session.ts';
import type { PlannedJob } from '../workflows/select/planned-job.ts';

const TIMES = 'job-times';
const MAX_REMEMBERED = 500;
/** For a job that has never run. */
const GUESSES = { quick: 10, other: 120 };
const QUICK_NAME = /lint|format|style|ruff|flake|black|mypy|pyright|typ(e|ing)|pre-commit|spell/i;

export interface Queue {
  add(job: PlannedJob, work: () => Promise<SuiteResult>): Promise<SuiteResult>;
  /** Keeps the times for the next run. */
  save(): void;
}

/** Runs `width` jobs at once. Of those that wait, the one that was quickest last time is next. */
export function createQueue(session: Session, width: number): Queue {
  const times = new Map(readMetadata<[string, number][]>(session, TIMES));
  const limit = pLimit(width);
  const waiting: { seconds: number; start(): Promise<unknown> }[] = [];
  const startQuickest = async () => {
    // Jobs that become ready together all get to wait first.
    await new Promise((resolve) => setImmediate(resolve));
    await waiting
      .sort((a, b) => a.seconds - b.seconds)
      .shift()
      ?.start();
  };
  return {
    async add({ label, job }, work) {
      const seconds = times.get(label) ?? GUESSES[QUICK_NAME.test(`${label} ${job.name}`) ? 'quick' : 'other'];
      const result = await new Promise<SuiteResult>((resolve, reject) => {
        waiting.push({ seconds, start: () => work().then(resolve, reject) });
        limit(startQuickest);
      });
      // Its install will be cached next time.
      const steps = result.phases.find(({ title }) => title === 'tests');
      if (steps && result.verdict !== 'error') times.set(label, steps.seconds);
      return result;
    },
    save() {
      try {
        writeMetadata(session, TIMES, [...times].slice(-MAX_REMEMBERED));
      } catch {
        // Only the order of the next run depends on it.
      }
    },
  };
}

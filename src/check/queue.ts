import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { writeAtomically } from '../host/atomic-write.ts';
import { digestOf } from '../host/digest.ts';
import type { SuiteResult } from '../report/receipt.ts';
import type { Session } from '../session/session.ts';
import type { PlannedJob } from '../workflows/select/planned-job.ts';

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
export function createQueue({ cacheFolder, project }: Session, width: number): Queue {
  const file = path.join(cacheFolder, 'job-times', `${digestOf(project.directory)}.json`);
  const times = readTimes(file);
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
        mkdirSync(path.dirname(file), { recursive: true });
        writeAtomically(file, JSON.stringify([...times].slice(-MAX_REMEMBERED)));
      } catch {
        // Only the order of the next run depends on it.
      }
    },
  };
}

function readTimes(file: string): Map<string, number> {
  try {
    return new Map(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return new Map();
  }
}

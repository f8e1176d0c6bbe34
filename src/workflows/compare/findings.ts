import { oneLine, type Place, type UnreadStep } from '../unread.ts';
import type { Difference } from './differences.ts';
import type { Value } from './values.ts';

export interface DriftFinding {
  suite: string | undefined;
  kind: 'different' | 'unknown' | 'missing-suite';
  /** Ready to print. */
  message: string;
  fix?: string;
  /** The key that differs. */
  key?: string;
  ours?: Place & { value?: Value | undefined };
  ci?: Place & { value?: Value | undefined };
  /** The name of the step that is not mirrored, and why. */
  step?: string;
  reason?: string;
  /** The entry of `acknowledged` that accepts this finding. */
  acknowledgement?: string;
}

export function differenceFinding(suite: string, difference: Difference, place: Place): DriftFinding {
  const { key, ci, acknowledgement } = difference;
  const ours = { ...place, value: difference.ours.value };
  const side = (label: string, { value, file, line }: typeof ours) =>
    `  ${label} ${value === undefined ? 'not set' : oneLine(JSON.stringify(value), 400)}  (${file}:${line})`;
  const message = [`${suite}: ${key} differs from CI`, side('here:', ours), side('CI:  ', ci)].join('\n');
  const fix = `Make the two agree. If the difference is meant, ${howToAcknowledge(suite, acknowledgement)}`;
  return { suite, kind: 'different', message, fix, key, ours, ci, acknowledgement };
}

export function unreadFinding(suite: string | undefined, unread: UnreadStep): DriftFinding {
  const { file, line, step, reason, acknowledgement } = unread;
  const message = `${suite ? `${suite}: ` : ''}"${step}" is not mirrored  (${file}:${line})\n  ${reason}`;
  const fix = `Give its commands to a suite, in "setup", "run" or "after". Or leave it to CI: ${howToAcknowledge(suite, acknowledgement)}`;
  return { suite, kind: 'unknown', message, fix, ci: { file, line }, step, reason, acknowledgement };
}

/** Nothing was compared, so there is nothing that a person could acknowledge. */
export function uncomparedFinding(suite: string, job: string, reason: string, ours: Place): DriftFinding {
  const message = `${suite}: cannot be compared with ${job}  (${ours.file}:${ours.line})\n  ${oneLine(reason, 400)}`;
  const fix = `Correct that, or remove suites.${suite}.job to stop comparing.`;
  return { suite, kind: 'unknown', message, fix, key: 'job', ours };
}

export function missingFinding(what: string, { file, line }: Place, acknowledgement: string): DriftFinding {
  const message = `CI runs ${oneLine(what, 200)}, and no suite here does  (${file}:${line})`;
  const fix = `Add a suite for it. To leave it out, ${howToAcknowledge(undefined, acknowledgement)}`;
  return { suite: undefined, kind: 'missing-suite', message, fix, ci: { file, line }, acknowledgement };
}

function howToAcknowledge(suite: string | undefined, acknowledgement: string): string {
  const list = suite ? `suites.${suite}.acknowledged` : "any suite's acknowledged list";
  return `add ${JSON.stringify(acknowledgement)} to ${list}.`;
}

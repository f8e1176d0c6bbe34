import { digestOf } from '../host/digest.ts';

export interface Place {
  /** From the repository's root. */
  file: string;
  line: number;
}

/** A step of a job, or one of its settings, such as a service or a variable. */
export interface Origin extends Place {
  /** The name of the workflow's file. `file` differs from it inside a script that a step runs. */
  workflow: string;
  job: string;
  step: string;
  /** The entry of a suite's `acknowledged` list that names this very step. */
  acknowledgement: string;
}

export interface UnreadStep extends Origin {
  reason: string;
}

export interface Sourced<Value> {
  value: Value;
  origin: Origin;
}

/** Ends the reading of one command or step. The message is the reason that the user sees. */
export class Unreadable extends Error {}

export function reasonOf(error: unknown): string {
  if (error instanceof Unreadable) return error.message;
  throw error;
}

/** A name and a digest, so that an edit to the content reopens what was acknowledged. */
export function acknowledgementOf(name: string, content: unknown): string {
  return `${name} @${digestOf(content).slice(0, 8)}`;
}

/** One entry for each step, with its first few reasons. */
export function mergeUnread(steps: UnreadStep[]): UnreadStep[] {
  const merged = new Map<string, { step: UnreadStep; reasons: Set<string> }>();
  for (const step of steps) {
    const key = JSON.stringify([step.workflow, step.job, step.acknowledgement]);
    const entry = merged.get(key) ?? { step, reasons: new Set<string>() };
    merged.set(key, entry);
    entry.reasons.add(step.reason);
  }
  return [...merged.values()].map(({ step, reasons }) => {
    const more = reasons.size > 3 ? [`and ${reasons.size - 3} more`] : [];
    return { ...step, reason: oneLine([...[...reasons].slice(0, 3), ...more].join('; '), 600) };
  });
}

/** A step without a name is called by the first line of what it runs. */
export function stepName(label: string): string {
  return oneLine(label.trim().split('\n', 1)[0] ?? '');
}

/** A workflow's text, safe for a terminal and for a TOML comment. */
export function oneLine(text: string, length = 70): string {
  const characters = [...text.replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ').trim()];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

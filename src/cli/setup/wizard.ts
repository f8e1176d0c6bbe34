import type { Host } from '../../host/host.ts';
import type { SessionOptions } from '../../session/options.ts';
import type { Question } from '../prompts.ts';

export type Ask = <Answer>(question: Question) => Promise<Answer>;

/** What the steps of `contract setup` need from their surroundings. */
export interface Wizard {
  host: Host;
  cwd: string;
  signal: AbortSignal;
  /** For the sessions that it opens. */
  options: SessionOptions;
  /** Undefined when nobody can answer. */
  ask: Ask | undefined;
  say(text: string): void;
}

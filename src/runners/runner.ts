import type { Builder } from '../images/builder.ts';
import type { TestEvent } from '../policy/events.ts';
import type { Rules, RunMode } from '../policy/types.ts';
import type { Step } from '../steps/step.ts';

export interface TestRequest {
  rules: Rules;
  paths: readonly string[];
  /** The suite's own arguments, then the user's. */
  args: readonly string[];
  mode: RunMode;
  cwd: string;
  seconds: number;
}

/** A test framework: it gives commands, and turns what they record into the events that the judge reads. */
export interface Runner {
  /** Starts the names of its records. */
  name: string;
  /** The files under docker/ that `install` uses. */
  scripts: string[];
  /** Prepares an image, after the project's install, so that its test sessions are recorded. */
  install(builder: Builder): Promise<void>;
  /** The first argument that would run only part of a suite. */
  findFilter(args: readonly string[]): string | undefined;
  /** The step that runs a suite's cases. */
  stepFor(request: TestRequest): Step;
  readEvents(record: Buffer): Iterable<TestEvent>;
}

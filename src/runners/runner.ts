import type { Builder } from '../images/builder.ts';
import type { TestEvent } from '../policy/events.ts';
import type { Rules, RunMode, Wording } from '../policy/types.ts';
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

export interface Recording {
  /** The policy will judge the sessions. Otherwise they are only watched, and run exactly as they would without us. */
  judged: boolean;
}

/** A test framework: it gives commands, and turns what they record into the events that the judge reads. */
export interface Runner {
  /** Starts the names of its records. */
  name: string;
  wording: Wording;
  /** The files under docker/ that `install` uses. */
  scripts: string[];
  /** Prepares an image, after its toolchains and the project's install, so that its sessions can be recorded. */
  install(builder: Builder): Promise<void>;
  /** The first argument that would run only part of a suite. */
  findFilter(args: readonly string[]): string | undefined;
  /** The step that runs a suite's cases. */
  stepFor(request: TestRequest): Step;
  /** The `files` of a step that make each session that it starts record itself. */
  recordingFiles(recording: Recording): Record<string, string>;
  /** Whether a line of output is its own summary of a session in which not every case passed. */
  isUncleanSummary(line: string): boolean;
  readEvents(record: Buffer): Iterable<TestEvent>;
}

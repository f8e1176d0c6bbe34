/** One command in a container. */
export interface Step {
  name: string;
  command: string[];
  cwd: string;
  /** On top of the container's. */
  env?: Record<string, string>;
  /** Its time limit. */
  seconds: number;
  /** Written before it starts, by path. */
  files?: Record<string, string>;
  /** Paths to read once it has ended. */
  readBack?: string[];
  /** It runs nothing of the project until a line arrives on its input, so it can start before the checkout is there. */
  waits?: boolean;
}

export interface StepOutcome {
  exitCode: number;
  timedOut: boolean;
  outOfMemory: boolean;
  seconds: number;
  /** The text of each of `readBack`: empty if it is missing, and null past 1 MiB. */
  files: Record<string, string | null>;
  /** What the test sessions in it recorded, by file name. */
  records: Map<string, Buffer>;
}

/** A line of the user's, for bash. */
export function shellCommand(line: string): string[] {
  return ['bash', '-e', '-o', 'pipefail', '-c', line];
}

import type { Writable } from 'node:stream';
import type { Host } from '../host/host.ts';
import type { SuiteResult } from '../report/receipt.ts';

/** What happens during a run, for a display of progress. */
export type RunEvent =
  | { type: 'phase-start'; title: string }
  | { type: 'phase-output'; title: string; line: string }
  | { type: 'phase-end'; title: string; seconds: number; succeeded: boolean }
  /** `live`: its output is about to go to `output`, since it is the only suite. */
  | { type: 'suite-start'; label: string; live: boolean }
  | { type: 'step-start'; label: string; name: string }
  | { type: 'suite-end'; result: SuiteResult; live: boolean }
  | { type: 'notice'; message: string };

export interface SessionOptions {
  /** The project's folder. Default: found from the current one, as the CLI finds it. */
  project?: string | undefined;
  /** A commit to test in place of the working tree. */
  ref?: string | undefined;
  /** The branch that the change is for. Default: upstream/HEAD, else origin/HEAD, as last fetched. */
  base?: string | undefined;
  /** False tests the change alone, where CI would test its merge with the base. */
  merge?: boolean | undefined;
  /** Resolves unpinned dependencies now. */
  refresh?: boolean | undefined;
  /** Replaces the suites' Python versions. */
  python?: string | undefined;
  /** linux/amd64 or linux/arm64. Default: the engine's own. */
  platform?: string | undefined;
  /** More variables for the setup commands and the tests. */
  env?: Record<string, string> | undefined;
  /** Where the receipt, logs and artifacts go. Default: a new folder under .contract/ in the project. */
  artifacts?: string | undefined;
  /** Consent to give the engine to suites with `docker = true`. */
  allowDocker?: boolean | undefined;
  /** Consent to install and start an engine. */
  setup?: boolean | undefined;
  /** Asks the user for consent. Without it the answer is no. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
  onEvent?: ((event: RunEvent) => void) | undefined;
  signal?: AbortSignal | undefined;
  host?: Host | undefined;
}

export interface RunOptions extends SessionOptions {
  /** Their names; `all` names every suite. */
  suites: string[];
  pytestArgs?: string[] | undefined;
  collectOnly?: boolean | undefined;
  /** How many suites run at once. Default: the number of processors, up to 4. */
  jobs?: number | undefined;
  /** Receives pytest's output as it comes, when there is one suite. It is always kept in output.log. */
  output?: Writable | undefined;
}

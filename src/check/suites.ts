import type { Receipt } from '../report/receipt.ts';
import type { SuiteOptions } from '../run/suite.ts';
import { runSuites } from '../run/suites.ts';

/** As `runSuites`, and a required suite that the built-in profile lacks runs as its workflow's job. */
export function runSuitesOrJobs(options: SuiteOptions): Promise<Receipt> {
  return runSuites(options, undefined, async (...request) =>
    (await import('./required.ts')).runFromWorkflows(...request),
  );
}

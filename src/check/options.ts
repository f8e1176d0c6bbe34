import type { ListedJob } from '../report/check-receipt.ts';
import type { RunOptions } from '../session/options.ts';

export interface CheckOptions extends Omit<RunOptions, 'suites' | 'pytestArgs' | 'collectOnly'> {
  /** Jobs, as `FILE.yml#ID`, an id or a label. Default: those that a pull request of this change would start. */
  names?: string[] | undefined;
  /** Ignores `paths` filters. */
  all?: boolean | undefined;
  /** Runs what is red on the base too. */
  compare?: boolean | undefined;
  /** Hears of each job before any runs, and again whenever something is decided for it. */
  onJob?: ((job: ListedJob) => void) | undefined;
}

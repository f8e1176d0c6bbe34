import type { SuiteOptions } from '../run/suite.ts';
import type { CheckOptions } from './options.ts';

/** With what the CLI adds. It stands apart so that the library's types do not reach our own. */
export type JobOptions = CheckOptions & Pick<SuiteOptions, 'program' | 'onFailure'>;

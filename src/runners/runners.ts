import { pytest } from './pytest/pytest.ts';
import type { Runner } from './runner.ts';

export const RUNNERS: Runner[] = [pytest];

/** The runner of a suite that has no `run`. */
export const DEFAULT_RUNNER = pytest;

export function runnerOf(recordName: string): Runner | undefined {
  return RUNNERS.find(({ name }) => recordName.startsWith(`${name}-`));
}

import type { PlacedStep } from '../../workflows/syntax/steps.ts';
import type { Effect } from '../actions/action.ts';
import type { SurveyedStep } from '../plan/survey.ts';

/** A step that begins with `uv sync`, and two that install all of that but the repository's own packages. */
export interface UvSync {
  index: number;
  /** Looks for all that the install will look for, so that the install need not be slowed by a trace. */
  dryRun: PlacedStep;
  dependencies: PlacedStep;
}

/** Plain words only, so that more can follow them. */
const SYNC = /^uv sync( +[\w.,=/+-]+)* *$/;

export function findUvSync(steps: SurveyedStep[], effects: Effect[]): UvSync | undefined {
  for (const [index, { step, script = '' }] of steps.entries()) {
    const [line = ''] = script.trim().split('\n');
    // Without a lock the step resolves, and may then install something else.
    if (effects[index] !== 'installs' || !SYNC.test(line)) continue;
    const withOptions = (options: string) => ({ ...step, id: undefined, run: `${line} --no-install-local${options}` });
    return { index, dryRun: withOptions(' --dry-run'), dependencies: withOptions('') };
  }
  return undefined;
}

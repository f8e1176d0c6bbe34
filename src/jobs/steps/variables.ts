import type { JobRun } from './state.ts';

/** The variables of a step, or of a shell in the job. `own` are those of the step. */
export function variablesOf(
  { session, plan, state, path, variables }: Pick<JobRun, 'session' | 'plan' | 'state' | 'path' | 'variables'>,
  own: Record<string, string> = {},
): Record<string, string> {
  // Of GitHub's variables, a workflow can change only this one.
  const { CI = 'true', ...fixed } = variables;
  const env: Record<string, string> = { CI, ...session.project.config.check.env, ...plan.env, ...state.env, ...own };
  return {
    ...env,
    ...fixed,
    ...(plan.hasContainer && { CONTRACT_IN_CONTAINER: 'true' }),
    PATH: [...state.path, env.PATH ?? path].join(':'),
    ...session.options.env,
  };
}

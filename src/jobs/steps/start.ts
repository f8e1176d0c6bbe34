import type { ConnectedSession } from '../../session/connect.ts';
import { githubVariables } from '../../workflows/select/github.ts';
import type { JobPlan } from '../plan/plan.ts';
import type { Frame, JobRun } from './state.ts';

export function jobVariables({ platform }: ConnectedSession, { contexts }: JobPlan): Record<string, string> {
  return githubVariables(contexts.github, platform);
}

export function eventFiles({ contexts: { github } }: JobPlan): Record<string, string> {
  return { [github.event_path]: JSON.stringify(github.event) };
}

/** The job's time starts now. */
export function jobFrame({ plan, state }: JobRun): Frame {
  const deadline = Date.now() + plan.minutes * 60_000;
  return { steps: state.steps, hasFailed: false, env: {}, defaults: plan.defaults, deadline, depth: 0 };
}

import type { ProjectFiles } from '../files.ts';
import { LIMITS } from '../syntax/limits.ts';
import type { Combination } from '../syntax/matrix.ts';
import type { Job } from '../syntax/shapes.ts';
import type { Workflow } from '../syntax/workflow.ts';
import type { KeyPath } from '../syntax/yaml.ts';
import { reasonOf, Unreadable } from '../unread.ts';
import type { Scope } from './expressions.ts';
import { readService } from './services.ts';
import { type Reading, type RunnerState, startReading } from './state.ts';
import type { OriginOf } from './step-list.ts';
import { readMinutes, readSteps, readVariables } from './steps.ts';

export interface JobSource {
  workflow: Workflow;
  id: string;
  job: Job;
  budget: Reading['budget'];
  originOf: OriginOf;
}

/** Follows one combination of a job's matrix through its steps. */
export async function walkJob(files: ProjectFiles, source: JobSource, matrix: Combination): Promise<Reading> {
  const { workflow, id, job, budget, originOf } = source;
  const bare = { originOf, scope: { matrix, env: new Map(), ports: {} } };
  const env = new Map([
    ...readVariables(workflow.env, ['env'], bare),
    ...readVariables(job.env, ['jobs', id, 'env'], bare),
  ]);
  const reading = startReading(files, env, budget);
  const scope: Scope = { matrix, env, ports: {} };
  readContainers(reading.runner, scope, source);
  await readSteps(reading, {
    document: workflow,
    keys: ['jobs', id, 'steps'],
    steps: job.steps,
    originOf,
    scope,
    defaults: { ...workflow.defaults?.run, ...job.defaults?.run },
    env: new Map(),
    minutes: readMinutes(job['timeout-minutes'], ['jobs', id], bare),
    depth: 0,
  });
  if (reading.commands.filter(({ kind }) => kind === 'pytest').length > LIMITS.pytestRuns) {
    throw new Unreadable(`the job has more than the limit of ${LIMITS.pytestRuns} test runs`);
  }
  if (reading.count > LIMITS.commands) {
    throw new Unreadable(`the job has more than the limit of ${LIMITS.commands} commands`);
  }
  return reading;
}

function readContainers(runner: RunnerState, scope: Scope, { workflow, id, job, originOf }: JobSource): void {
  if (job.container) {
    const origin = originOf('container', job.container, ['jobs', id, 'container']);
    runner.unread.push({ ...origin, reason: 'the job runs in an image of its own' });
  }
  for (const entry of Object.entries(job.services ?? {})) {
    const keys = ['jobs', id, 'services', entry[0]];
    const origin = originOf(`service ${entry[0]}`, entry[1], keys);
    const placeOf = (more: KeyPath) => ({ file: workflow.file, line: workflow.lineOf([...keys, ...more]) });
    try {
      readService(runner, scope, entry, origin, placeOf);
    } catch (error) {
      runner.unread.push({ ...origin, reason: reasonOf(error) });
    }
  }
}

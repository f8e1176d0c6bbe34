import type { ProjectFiles } from '../files.ts';
import type { Scope } from '../syntax/expressions.ts';
import { LIMITS } from '../syntax/limits.ts';
import { WORKSPACE } from '../syntax/markers.ts';
import type { Combination } from '../syntax/matrix.ts';
import type { Job } from '../syntax/shapes.ts';
import type { Workflow } from '../syntax/workflow.ts';
import type { KeyPath } from '../syntax/yaml.ts';
import { reasonOf, Unreadable } from '../unread.ts';
import { readService } from './services.ts';
import type { Machine, Reading } from './state.ts';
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
  const lists = { checkouts: [], builds: [], installs: [], apt: [], setup: [], images: [], unread: [] };
  const machine: Machine = { root: WORKSPACE, env, python: {}, services: {}, ...lists };
  const scope: Scope = { matrix, env, ports: {} };
  readContainers(machine, scope, source);
  const reading: Reading = { files, machine, tests: [], commands: 0, budget };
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
  if (reading.tests.length > LIMITS.pytestRuns) {
    throw new Unreadable(`the job has more than the limit of ${LIMITS.pytestRuns} test runs`);
  }
  if (reading.commands > LIMITS.commands) {
    throw new Unreadable(`the job has more than the limit of ${LIMITS.commands} commands`);
  }
  return reading;
}

function readContainers(machine: Machine, scope: Scope, { workflow, id, job, originOf }: JobSource): void {
  if (job.container) {
    const origin = originOf('container', job.container, ['jobs', id, 'container']);
    machine.unread.push({ ...origin, reason: 'the job runs in an image of its own' });
  }
  for (const entry of Object.entries(job.services ?? {})) {
    const keys = ['jobs', id, 'services', entry[0]];
    const origin = originOf(`service ${entry[0]}`, entry[1], keys);
    const placeOf = (more: KeyPath) => ({ file: workflow.file, line: workflow.lineOf([...keys, ...more]) });
    try {
      readService(machine, scope, entry, origin, placeOf);
    } catch (error) {
      machine.unread.push({ ...origin, reason: reasonOf(error) });
    }
  }
}

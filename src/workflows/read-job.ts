import { UsageError } from '../errors.ts';
import type { ProjectFiles } from './files.ts';
import { holds, interpolateData } from './steps/expressions.ts';
import { isKnown } from './steps/markers.ts';
import type { Reading } from './steps/state.ts';
import type { OriginOf } from './steps/step-list.ts';
import { type JobSource, walkJob } from './steps/walk.ts';
import { LIMITS } from './syntax/limits.ts';
import { type Combination, combinationsOf } from './syntax/matrix.ts';
import { checkShape, type Job, jobShape } from './syntax/shapes.ts';
import { WORKFLOWS, type Workflow } from './syntax/workflow.ts';
import { acknowledgementOf, oneLine, reasonOf, stepName, Unreadable, type UnreadStep } from './unread.ts';

/** One combination of a job's matrix, followed through its steps. */
export interface JobVariant extends Pick<Reading, 'runner' | 'commands'> {
  matrix: Combination;
}

export const NO_SCOPE = { matrix: {}, env: new Map(), ports: {} };

/** The one reader behind `init` and `drift`. It runs nothing, and throws `Unreadable` if it cannot read the job at all. */
export async function readJob(files: ProjectFiles, workflow: Workflow, id: string): Promise<JobVariant[]> {
  const source = openJob(workflow, id);
  const { job, budget, originOf } = source;
  if (job.uses) throw new Unreadable('it calls another workflow');
  if (holds(job.if, NO_SCOPE) === false) throw new Unreadable('its `if` is never true');
  const combinations = linuxCombinations(job);
  if (combinations.length === 0) throw new Unreadable('it never runs on Linux');
  budget.bytes -= combinations.length * JSON.stringify([job, workflow.env]).length;
  if (budget.bytes < 0) throw new Unreadable('the job times its matrix is larger than the limit of 2 MiB');
  const variants: JobVariant[] = [];
  for (const matrix of combinations) {
    const { runner, commands } = await walkJob(files, source, matrix);
    const label = runsOn(job, matrix);
    if (!isKnown(label) || !/ubuntu|linux/i.test(label)) {
      const origin = originOf('runs-on', job['runs-on'], ['jobs', id, 'runs-on']);
      runner.unread.push({ ...origin, reason: 'the runner is not known to be Linux' });
    }
    variants.push({ runner, commands, matrix });
  }
  return variants;
}

export function openJob(workflow: Workflow, id: string): JobSource {
  if (!Object.hasOwn(workflow.jobs, id)) throw new Unreadable('the workflow has no such job');
  const job = checkShape(jobShape, workflow.jobs[id]);
  return { workflow, id, job, budget: { bytes: LIMITS.expandedJobBytes }, originOf: originsIn(workflow, id) };
}

export function linuxCombinations(job: Job): Combination[] {
  const matrix = interpolateData(job.strategy?.matrix, NO_SCOPE);
  if (!isKnown(JSON.stringify(matrix))) throw new Unreadable('the matrix is computed when the workflow runs');
  return (matrix === null ? [{}] : combinationsOf(matrix)).filter((each) => !/windows|macos/i.test(runsOn(job, each)));
}

export function unreadJob(workflow: Workflow, id: string, error: unknown): UnreadStep {
  return { ...originsIn(workflow, id)('the whole job', workflow.jobs[id], ['jobs', id]), reason: refusalOf(error) };
}

export function unreadFile(name: string, reason: string, bytes?: Uint8Array): UnreadStep {
  const step = 'the whole file';
  const [prefix = '', line = 1] = /^line (\d+): /.exec(reason) ?? [];
  const place = { file: `${WORKFLOWS}/${oneLine(name, 200)}`, line: Number(line), workflow: name, job: '*', step };
  const content = [name, new TextDecoder().decode(bytes)];
  return { ...place, acknowledgement: acknowledgementOf(step, content), reason: reason.slice(prefix.length) };
}

/** Why a job, or a file of the project that it needs, could not be read. Any other error is thrown again. */
export function refusalOf(error: unknown): string {
  return oneLine(error instanceof UsageError ? error.message : reasonOf(error), 400);
}

/** The workflow's file name and the job's id in a suite's `job`. */
export function splitJobKey(key: string): [string, string] {
  return [key.slice(0, key.lastIndexOf('#')), key.slice(key.lastIndexOf('#') + 1)];
}

const runsOn = (job: Job, matrix: Combination) =>
  JSON.stringify(interpolateData(job['runs-on'], { ...NO_SCOPE, matrix }));

function originsIn(workflow: Workflow, id: string): OriginOf {
  // Every combination of a matrix meets the same steps.
  const origins = new Map<string, ReturnType<OriginOf>>();
  return (label, content, keys) => {
    const known = origins.get(JSON.stringify(keys));
    if (known) return known;
    const step = stepName(label);
    // What a step takes from the matrix is part of its content.
    const matrix = JSON.stringify(content)?.includes('matrix') ? Object(workflow.jobs[id]).strategy?.matrix : undefined;
    const acknowledgement = acknowledgementOf(step, [content, matrix]);
    const place = { file: workflow.file, line: workflow.lineOf(keys) };
    const origin = { ...place, workflow: workflow.name, job: oneLine(id), step, acknowledgement };
    origins.set(JSON.stringify(keys), origin);
    return origin;
  };
}

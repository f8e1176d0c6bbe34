import { UsageError } from '../errors.ts';
import type { ProjectFiles } from './files.ts';
import type { OriginOf } from './steps/step-list.ts';
import { type JobSource, walkJob } from './steps/walk.ts';
import { describeCall } from './suites/describe.ts';
import type { Draft } from './suites/draft.ts';
import { type CiRun, groupRuns } from './suites/runs.ts';
import { holds, interpolateData } from './syntax/expressions.ts';
import { LIMITS } from './syntax/limits.ts';
import { isKnown } from './syntax/markers.ts';
import { type Combination, expandMatrix } from './syntax/matrix.ts';
import { checkShape, jobShape } from './syntax/shapes.ts';
import { WORKFLOWS, type Workflow } from './syntax/workflow.ts';
import { acknowledgementOf, mergeUnread, oneLine, reasonOf, stepName, Unreadable, type UnreadStep } from './unread.ts';

export interface JobReading {
  runs: CiRun[];
  /** Every unread step of the job, whether or not a run comes after it. */
  unread: UnreadStep[];
  /** Why nothing of the job was read. */
  refusal?: UnreadStep;
}

/** The one reader behind both `init` and `drift`. It runs nothing. */
export async function readJob(files: ProjectFiles, workflow: Workflow, id: string): Promise<JobReading> {
  const raw = workflow.jobs[id];
  const originOf: OriginOf = (label, content, keys) => {
    const step = stepName(label);
    // What a step takes from the matrix is part of its content.
    const matrix = JSON.stringify(content)?.includes('matrix') ? Object(raw).strategy?.matrix : undefined;
    const acknowledgement = acknowledgementOf(step, [content, matrix]);
    const place = { file: workflow.file, line: workflow.lineOf(keys) };
    return { ...place, workflow: workflow.name, job: oneLine(id), step, acknowledgement };
  };
  try {
    const [job, budget] = [checkShape(jobShape, raw), { bytes: LIMITS.expandedJobBytes }];
    return await readCombinations(files, { workflow, id, job, budget, originOf: once(originOf) });
  } catch (error) {
    const reason = oneLine(error instanceof UsageError ? error.message : reasonOf(error), 300);
    const refusal = { ...originOf('the whole job', raw, ['jobs', id]), reason };
    return { runs: [], unread: [refusal], refusal };
  }
}

export function unreadFile(name: string, reason: string, bytes?: Uint8Array): UnreadStep {
  const step = 'the whole file';
  const [prefix = '', line = 1] = /^line (\d+): /.exec(reason) ?? [];
  const place = { file: `${WORKFLOWS}/${oneLine(name, 200)}`, line: Number(line), workflow: name, job: '*', step };
  const content = [name, new TextDecoder().decode(bytes)];
  return { ...place, acknowledgement: acknowledgementOf(step, content), reason: reason.slice(prefix.length) };
}

async function readCombinations(files: ProjectFiles, source: JobSource): Promise<JobReading> {
  const { job, workflow, originOf, id, budget } = source;
  if (job.uses) throw new Unreadable('it calls another workflow');
  if (holds(job.if, { matrix: {}, env: new Map(), ports: {} }) === false)
    throw new Unreadable('its `if` is never true');
  const all = expandMatrix(job.strategy?.matrix);
  budget.bytes -= all.length * JSON.stringify([job, workflow.env]).length;
  if (budget.bytes < 0) {
    throw new Unreadable('the job times its matrix is larger than the limit of 2 MiB');
  }
  const drafts: [Draft, Combination][] = [];
  const unread: UnreadStep[] = [];
  let isOnLinux = false;
  for (const matrix of all) {
    const runner = JSON.stringify(interpolateData(job['runs-on'], { matrix, env: new Map(), ports: {} }));
    if (/windows|macos/i.test(runner)) continue;
    isOnLinux = true;
    const { machine, tests } = await walkJob(files, source, matrix);
    const isLinux = isKnown(runner) && /ubuntu|linux/i.test(runner);
    const origin = originOf('runs-on', job['runs-on'], ['jobs', id, 'runs-on']);
    for (const test of tests) {
      const draft = await describeCall(files, test);
      if (!isLinux) draft.unread.push({ ...origin, reason: 'the runner is not known to be Linux' });
      drafts.push([draft, matrix]);
    }
    unread.push(...machine.unread);
  }
  if (!isOnLinux) throw new Unreadable('it never runs on Linux');
  const everyDraft = drafts.flatMap(([draft]) => draft.unread);
  const runs = groupRuns(drafts);
  if (runs.length > LIMITS.suitesOfJob) {
    throw new Unreadable(`the job makes more than the limit of ${LIMITS.suitesOfJob} suites`);
  }
  const ofRuns = runs.flatMap((run) => run.refusal ?? []);
  return { runs, unread: mergeUnread([...unread, ...everyDraft, ...ofRuns]) };
}

/** Every combination of a matrix meets the same steps. */
function once(originOf: OriginOf): OriginOf {
  const origins = new Map<string, ReturnType<typeof originOf>>();
  return (label, content, keys) => {
    const origin = origins.get(JSON.stringify(keys)) ?? originOf(label, content, keys);
    origins.set(JSON.stringify(keys), origin);
    return origin;
  };
}

import type { StaleLock } from '../project/tables/python.ts';
import type { ProjectFiles } from './files.ts';
import { linuxCombinations, NO_SCOPE, openJob, refusalOf, splitJobKey } from './read-job.ts';
import { holds } from './steps/expressions.ts';
import type { Reading, RunnerState } from './steps/state.ts';
import { walkJob } from './steps/walk.ts';
import type { Job } from './syntax/shapes.ts';
import { eventsOf, listWorkflows, loadWorkflow, type Workflow } from './syntax/workflow.ts';
import type { Sourced } from './unread.ts';

/** What a suite takes from the job that it mirrors. It is plain data. */
export interface MirroredJob {
  /** `name` is the workflow's own, or else its path. */
  workflow: { file: string; name: string };
  id: string;
  isOnPullRequest: boolean;
  history: RunnerState['history'];
  /** Undefined when no step of the job uses uv.lock. */
  staleLock: StaleLock | undefined;
}

/** Undefined for a suite without a `job`, and for a job that cannot be read, which drift reports. */
export async function mirroredJob(
  files: ProjectFiles,
  suite: { job?: string | undefined },
): Promise<MirroredJob | undefined> {
  if (!suite.job) return undefined;
  const [name, id] = splitJobKey(suite.job);
  try {
    const workflow = await loadWorkflow(files, name);
    const source = openJob(workflow, id);
    const reading = await walkJob(files, source, firstCombination(source.job));
    const isLeftOut = holds(source.job.if, { ...NO_SCOPE, event: 'pull_request' }) === false;
    return {
      workflow: { file: workflow.file, name: String(Object(workflow.data).name ?? workflow.file) },
      id,
      isOnPullRequest: !isLeftOut && (await startsOnPullRequest(files, workflow)),
      history: reading.runner.history,
      staleLock: staleLockOf(reading)?.value,
    };
  } catch (error) {
    return void refusalOf(error);
  }
}

/** A failure counts wherever it comes, and an update only if the tests see it. */
export function staleLockOf({
  runner,
  commands,
}: Pick<Reading, 'runner' | 'commands'>): Sourced<StaleLock> | undefined {
  const atTests = commands.findLast(({ kind }) => kind === 'pytest')?.runner.staleLock;
  return runner.staleLock?.value === 'fail' ? runner.staleLock : (atTests ?? runner.staleLock);
}

function firstCombination(job: Job) {
  try {
    return linuxCombinations(job)[0] ?? {};
  } catch (error) {
    refusalOf(error);
    return {};
  }
}

async function startsOnPullRequest(files: ProjectFiles, workflow: Workflow): Promise<boolean> {
  if (eventsOf(workflow).pull_request) return true;
  if (!eventsOf(workflow).workflow_call) return false;
  for (const name of await listWorkflows(files)) {
    const caller = await loadWorkflow(files, name).catch((error) => void refusalOf(error));
    const calls = Object.values(caller?.jobs ?? {}).some((job) => Object(job).uses === `./${workflow.file}`);
    if (caller && calls && eventsOf(caller).pull_request) return true;
  }
  return false;
}

import { parseConfig } from '../project/config.ts';
import { findDrift } from './drift.ts';
import type { ProjectFiles } from './files.ts';
import { withMemory } from './project-files.ts';
import { readJob, unreadFile, unreadJob } from './read-job.ts';
import { nameRuns } from './suites/names.ts';
import { renderConfig } from './suites/render.ts';
import { type CiRun, pytestRuns } from './suites/runs.ts';
import { listWorkflows, loadWorkflow } from './syntax/workflow.ts';
import { reasonOf, Unreadable, type UnreadStep } from './unread.ts';

/** Why a job, or each job of a file, has no suite. */
export type LeftJob = Omit<UnreadStep, 'acknowledgement'>;

export interface ImportResult {
  /** The text of a contracts.toml, if there is a suite. */
  toml: string | undefined;
  suites: string[];
  unread: LeftJob[];
}

/** Makes suites of the jobs that they would mirror in full. */
export async function importWorkflows(given: ProjectFiles): Promise<ImportResult> {
  const files = withMemory(given);
  const runs: CiRun[] = [];
  const unread: LeftJob[] = [];
  for (const name of await listWorkflows(files)) {
    const workflow = await loadWorkflow(files, name).catch((error) => {
      unread.push(unreadFile(name, reasonOf(error)));
    });
    if (!workflow) continue;
    for (const id of Object.keys(workflow.jobs)) {
      try {
        const found = await pytestRuns(files, await readJob(files, workflow, id));
        const obstacles = await findObstacles(files, found, runs);
        if (obstacles.length === 0) runs.push(...found);
        unread.push(...obstacles);
      } catch (error) {
        unread.push(unreadJob(workflow, id, error));
      }
    }
  }
  const suites = nameRuns(runs).map(([name]) => name);
  return { toml: runs.length > 0 ? render(runs) : undefined, suites, unread };
}

/** Whatever `drift` would report of one job's suites. */
async function findObstacles(files: ProjectFiles, runs: CiRun[], others: CiRun[]): Promise<LeftJob[]> {
  const origin = runs[0]?.call.origin;
  if (!origin) throw new Unreadable('no step runs pytest in a way that we read');
  const [configFile, configText] = ['contracts.toml', render(runs)];
  const required = [...others, ...runs].flatMap(({ requiredSuite }) => requiredSuite ?? []);
  if (new Set(required).size < required.length) throw new Unreadable('a required suite runs in more than one way');
  // In a repository of several projects, the runs of this one are in its folder or above it.
  if (runs.some(({ suite }) => /^(\.\.\/)+(?!\.\.)/.test(suite.directory ?? '.'))) {
    throw new Unreadable("it runs the tests of another folder's project");
  }
  const config = parseConfig(Buffer.from(configText), configFile);
  const findings = await findDrift(config, files, { configFile, configText, suites: ['all'] });
  const obstacles = findings.map(({ ci = origin, step = origin.step, reason, message }) => ({
    workflow: origin.workflow,
    job: origin.job,
    file: ci.file,
    line: ci.line,
    step,
    reason: reason ?? message,
  }));
  return [...new Map(obstacles.map((obstacle) => [JSON.stringify(obstacle), obstacle])).values()];
}

function render(runs: CiRun[]): string {
  return renderConfig(
    nameRuns(runs).map(([name, run]) => {
      const { origin } = run.call;
      // Without a version the job is not imported, but its suite must be valid for `drift` to say why.
      const python = { version: ['3.0'], ...run.suite.python };
      return { ...run, name, origin, suite: { ...run.suite, python, job: `${origin.workflow}#${origin.job}` } };
    }),
  );
}

import path from 'node:path';
import type { ProjectFiles } from './files.ts';
import { withMemory } from './project-files.ts';
import { readJob, unreadFile } from './read-job.ts';
import { guessFromProject } from './starter.ts';
import { nameRuns } from './suites/names.ts';
import { type NewSuite, renderConfig } from './suites/render.ts';
import type { CiRun } from './suites/runs.ts';
import { listWorkflows, loadWorkflow, type Workflow } from './syntax/workflow.ts';
import { reasonOf, type UnreadStep } from './unread.ts';

export type { UnreadStep } from './unread.ts';

export interface ImportResult {
  /** The text of a contracts.toml. */
  toml: string;
  suites: string[];
  unread: UnreadStep[];
}

/** A job without a test run is reported only if it speaks of tests. The steps of a release job are no concern. */
const SPEAKS_OF_TESTS = /(?<![a-z])((py)?tests?|tox|nox)(?![a-z])/i;

export async function importWorkflows(given: ProjectFiles): Promise<ImportResult> {
  const files = withMemory(given);
  const runs: CiRun[] = [];
  const unread: UnreadStep[] = [];
  for (const name of await listWorkflows(files)) {
    const workflow = await loadWorkflow(files, name).catch((error) => {
      unread.push(unreadFile(name, reasonOf(error)));
    });
    if (!workflow) continue;
    for (const id of Object.keys(workflow.jobs)) {
      const job = await importJob(files, workflow, id);
      runs.push(...job.runs);
      unread.push(...job.unread);
    }
  }
  const suites = await Promise.all(nameRuns(runs).map(([name, run]) => toNewSuite(files, name, run)));
  if (suites.length === 0) suites.push(await startSuite(files));
  const sorted = unread.toSorted(
    (first, second) =>
      first.workflow.localeCompare(second.workflow) ||
      first.file.localeCompare(second.file) ||
      first.line - second.line,
  );
  return { toml: renderConfig(suites), suites: suites.map(({ name }) => name), unread: sorted };
}

async function importJob(files: ProjectFiles, workflow: Workflow, id: string) {
  const job = await readJob(files, workflow, id);
  // In a repository of several projects, the runs of this one are in its folder or above it.
  const own = job.runs.filter(({ suite }) => !/^(\.\.\/)+(?!\.\.)/.test(suite.directory ?? '.'));
  const plain = own.filter(({ call }) => call.hiddenBy === undefined);
  const runs = plain.length > 0 ? plain : own.filter(({ position }) => position === own[0]?.position);
  const isRelevant =
    runs.length > 0 || (job.runs.length === 0 && SPEAKS_OF_TESTS.test(JSON.stringify([id, workflow.jobs[id]])));
  const unfrozen = new Map(runs.flatMap((run) => unfrozenOf(run).map((step) => [step.line, step] as const)));
  return { runs, unread: isRelevant ? [...job.unread, ...unfrozen.values()] : [] };
}

function unfrozenOf({ unfrozen }: CiRun): UnreadStep[] {
  const reason = 'without --frozen or --locked, CI updates a stale uv.lock, and a suite installs it as it is';
  return unfrozen ? [{ ...unfrozen, reason }] : [];
}

async function toNewSuite(files: ProjectFiles, name: string, run: CiRun): Promise<NewSuite> {
  const { sources, builds, services, call, open } = run;
  const job = `${call.origin.workflow}#${call.origin.job}`;
  const suite = { ...run.suite, python: { ...run.suite.python } };
  if (/^[^\\#]+#[\w-]+$/.test(job)) suite.job = job;
  const notes = [`From ${call.origin.file}:${call.origin.line}.`];
  if (call.hiddenBy !== undefined) notes.push("A draft: pytest's own command was not read, so check what it selects.");
  if (run.requiredSuite !== undefined && run.requiredSuite !== name) {
    notes.push(`Rename it to "${run.requiredSuite}" before you run it: the name is what --required-suite is given.`);
  }
  if (open.has('version') || open.has('install')) {
    const guess = await guessFromProject(
      files,
      path.posix.join(files.subfolder, suite.directory ?? '.').replace(/^\.$/, ''),
    );
    if (open.has('version')) {
      suite.python.version = guess.version;
      notes.push('The Python version is a guess.');
    }
    if (open.has('install')) {
      Object.assign(suite, { python: { ...suite.python, ...guess.python }, extras: guess.extras });
      notes.push("The install is a guess from the project's files.");
    }
  }
  for (const { file, line, step, reason } of [...run.unread, ...unfrozenOf(run)]) {
    notes.push(`Not read: ${path.posix.basename(file)}:${line} "${step}": ${reason}.`);
  }
  return { name, notes, sources, builds, services, suite };
}

async function startSuite(files: ProjectFiles): Promise<NewSuite> {
  const { version, python, extras } = await guessFromProject(files, files.subfolder);
  const notes = ["No workflow with a pytest run was read, so this is a guess from the project's files."];
  const suite = { python: { version, ...python }, extras, marker: false as const };
  return { name: 'tests', notes, sources: {}, builds: {}, services: {}, suite };
}

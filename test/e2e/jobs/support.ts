import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { SuiteResult } from '../../../src/report/receipt.ts';
import { CHECKOUT, CI, changeOf, workflowOf } from '../../check/support.ts';
import { type CliOptions, runIn } from '../../support/cli.ts';
import type { Files, TestRepository } from '../../support/repository.ts';

export { CHECKOUT, CI, workflowOf };

export const UV = { uses: 'astral-sh/setup-uv@v6' };

export function jobWith(steps: object[], more: object = {}): object {
  return { 'runs-on': 'ubuntu-latest', steps, ...more };
}

/** The tests of a worker take turns in one folder, so that they share images and downloads. */
export function projectWith(jobs: object, files: Files = {}): TestRepository {
  const root = path.join(`${process.env.TEST_PROJECTS_FOLDER}`, `jobs-${process.env.VITEST_POOL_ID}`);
  rmSync(root, { recursive: true, force: true });
  return changeOf({ [CI]: workflowOf(jobs), ...files }, undefined, root);
}

export interface JobResult extends SuiteResult {
  output: string;
  statuses: string[];
  /** The verdict, with the problems if there are any, so that a failing test shows them. */
  outcome: string;
}

/** Runs `contract check`. `job` finds a result by its id. */
export async function check({ root }: TestRepository, args: string[] = [], env?: CliOptions['env']) {
  const { receipt, exitCode, log } = await runIn(root, ['check', ...args], env);
  const job = (id: string): JobResult => {
    const result = receipt.suites.find(({ name }) => name === `ci.yml#${id}`);
    if (!result) throw new Error(`there is no result for ${id}:\n${log}`);
    return {
      ...result,
      get output() {
        return readFileSync(path.join(result.artifacts, 'output.log'), 'utf8');
      },
      statuses: result.steps.map(({ status }) => status),
      outcome: [result.verdict, ...result.problems.map(({ message }) => message)].join(': '),
    };
  };
  const installs = receipt.phases.filter(({ title }) => title.startsWith('install')).length;
  return { receipt, exitCode, log, job, installs };
}

/** The result of a workflow's only job. */
export async function runJob(steps: object[], more: object = {}, files: Files = {}): Promise<JobResult> {
  return (await check(projectWith({ test: jobWith(steps, more) }, files))).job('test');
}

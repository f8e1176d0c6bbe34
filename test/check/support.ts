import { stringify } from 'yaml';
import { listJobs } from '../../src/check/list.ts';
import type { CheckOptions } from '../../src/check/options.ts';
import { createRepository, type Files, type TestRepository } from '../support/repository.ts';

export const CI = '.github/workflows/ci.yml';
export const CHECKOUT = { uses: 'actions/checkout@v4' };

/** A job that checks out and runs one script. */
export function jobOf(run = 'true', more: object = {}): object {
  return { 'runs-on': 'ubuntu-latest', steps: [CHECKOUT, { run }], ...more };
}

export function workflowOf(jobs: object, on: unknown = 'pull_request'): string {
  return stringify({ on, jobs }, { aliasDuplicateObjects: false });
}

/** A branch `change` with these edits, not committed, whose base origin/main has these files. */
export function changeOf(files: Files, edits: Files = { 'edited.txt': '' }, root?: string): TestRepository {
  const repository = createRepository(files, root);
  repository.git('remote', 'add', 'origin', 'https://example.com/someone/project.git');
  repository.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  repository.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  repository.git('switch', '--quiet', '--create', 'change');
  return repository.write(edits);
}

/** Commits on the base, as if someone else had and it was fetched. The branch must have no uncommitted edits. */
export function advanceBase(repository: TestRepository, files: Files): void {
  repository.git('switch', '--quiet', 'main');
  repository.git('update-ref', 'refs/remotes/origin/main', repository.commit(files));
  repository.git('switch', '--quiet', 'change');
}

/** What `--list` decides, by label. */
export async function statusesIn(
  { root }: TestRepository,
  options: CheckOptions = {},
): Promise<Record<string, string>> {
  const { jobs } = await listJobs({ project: root, ...options });
  return Object.fromEntries(jobs.map(({ label, status }) => [label, status]));
}

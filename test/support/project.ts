import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { EXAMPLE_PROJECT } from '../../src/project/discover.ts';
import { createRepository, type Files, type TestRepository } from './repository.ts';

/** pytest and the PostgreSQL driver pg8000, pinned by hash. */
export const REQUIREMENTS = readFileSync(path.join(EXAMPLE_PROJECT, 'requirements', 'test.txt'), 'utf8');

export const PYTHON = '[python]\nversion = "3.12"\nrequirements = "requirements.txt"\n';

export const PASSING_TEST = 'def test_adds():\n    assert 1 + 1 == 2\n';

/** A contracts.toml with one suite, `unit`, that takes every case. `suite` continues its table and may start others. */
export function configOf(suite = '', python = PYTHON): string {
  return `${python}\n[suites.unit]\nmarker = false\n${suite}\n`;
}

const WORKER_FOLDER = path.join(`${process.env.TEST_PROJECTS_FOLDER}`, `worker-${process.env.VITEST_POOL_ID}`);

/**
 * A committed project with these files, on top of a passing suite `unit`. The tests of a worker take turns in one
 * folder, so that only the first pays for installing pytest. For a cold project, pass a `root` of its own.
 */
export function createProject(files: Files = {}, root = WORKER_FOLDER): TestRepository {
  const repository = createRepository({}, root);
  for (const name of readdirSync(root).filter((entry) => entry !== '.git'))
    rmSync(path.join(root, name), { recursive: true });
  const hasTests = Object.keys(files).some((name) => /(^|\/)test_[^/]*\.py$/.test(name));
  const defaults = {
    'contracts.toml': configOf(),
    'requirements.txt': REQUIREMENTS,
    ...(!hasTests && { 'test_unit.py': PASSING_TEST }),
  };
  repository.commit({ ...defaults, ...files });
  return repository;
}

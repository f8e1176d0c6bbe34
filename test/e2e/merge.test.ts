import { expect, onTestFinished, test } from 'vitest';
import { runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { type Files, temporaryFolder } from '../support/repository.ts';

const JOB = 'job = "ci.yml#test"';

const workflow = (inputs = '{}') => `
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - { uses: actions/checkout@v4, with: ${inputs} }
      - { uses: actions/setup-python@v5, with: { python-version: '3.12' } }
      - run: pip install -r requirements.txt
      - run: pytest
`;

const MIGRATIONS = {
  'contracts.toml': configOf(JOB),
  '.github/workflows/ci.yml': workflow(),
  'migrations/1_start.sql': '',
  'test_migrations.py': `
import os

def test_each_number_is_used_once():
    numbers = [name.split("_")[0] for name in os.listdir("migrations")]
    assert len(numbers) == len(set(numbers))
`,
};

/** A project whose origin/main has committed `theirs` since its branch left. */
function createBranch(files: Files, theirs: Files) {
  const project = createProject(files);
  project.git('update-ref', 'refs/remotes/origin/main', project.commit(theirs));
  project.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  project.git('reset', '--quiet', '--hard', 'HEAD^');
  // Other tests use this repository next.
  onTestFinished(() => void project.remove('.git/refs/remotes'));
  return project;
}

test('a branch and its base that each add migration 2 are red together', async () => {
  const project = createBranch(MIGRATIONS, { 'migrations/2_theirs.sql': 'theirs' });
  project.write({ 'migrations/2_ours.sql': 'ours' });
  const merged = await runIn(project.root, ['unit']);
  expect(merged.exitCode, merged.log).toBe(1);
  expect(merged.suite.mergedWith).toMatchObject({ ref: 'origin/main', commit: project.git('rev-parse', 'origin') });
  expect(merged.log).toContain('test_each_number_is_used_once');
  const alone = await runIn(project.root, ['unit', '--no-merge']);
  expect(alone.exitCode, alone.log).toBe(0);
});

test('on a conflict the suite runs unmerged, and says so', async () => {
  const project = createBranch(MIGRATIONS, { 'migrations/1_start.sql': 'theirs', 'migrations/1_again.sql': '' });
  project.commit({ 'migrations/1_start.sql': 'ours' });
  const { exitCode, suite, log } = await runIn(project.root, ['unit']);
  expect(exitCode, log).toBe(0);
  expect(suite.mergedWith).toBeUndefined();
  expect(log).toContain('not merged with origin/main, which conflicts in migrations/1_start.sql');
});

test('with fetch-depth 0, the installed version follows the tags', async () => {
  const python = '[python]\nversion = "3.12"\ninstall = ["pip install ."]\n';
  const run = `run = ["python -c 'import importlib.metadata as m; print(\\"version\\", m.version(\\"app\\"))'"]`;
  const project = createProject(
    {
      'contracts.toml': `${python}\n[suites.unit]\n${JOB}\n${run}\n`,
      '.github/workflows/ci.yml': workflow('{ fetch-depth: 0 }'),
      'app.py': '',
      'pyproject.toml': `
[build-system]
requires = ["setuptools>=64", "setuptools-scm>=8"]
build-backend = "setuptools.build_meta"
[project]
name = "app"
dynamic = ["version"]
[tool.setuptools]
py-modules = ["app"]
[tool.setuptools_scm]
`,
    },
    temporaryFolder(),
  );
  const output = async () => (await runIn(project.root, ['unit'])).log;
  project.git('tag', '--annotate', '--message=A release', 'v2.3.0');
  project.commit();
  expect(await output()).toContain('version 2.3.1.dev1+g');
  project.git('tag', 'v3.0.0');
  expect(await output()).toContain('version 3.0.0\n');
  project.git('tag', '--delete', 'v3.0.0');
  expect(await output()).toContain('version 2.3.1.dev1+g');
});

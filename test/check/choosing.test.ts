import { describe, expect, test } from 'vitest';
import { listJobs } from '../../src/check/list.ts';
import { createRepository, temporaryFolder } from '../support/repository.ts';
import { advanceBase, CI, changeOf, jobOf, statusesIn, workflowOf } from './support.ts';

/** A workflow for each trigger, whose one job has its name. */
const triggered = (triggers: Record<string, unknown>) =>
  Object.fromEntries(
    Object.entries(triggers).map(([id, on]) => [`.github/workflows/${id}.yml`, workflowOf({ [id]: jobOf() }, on)]),
  );
const runningIn = async (...args: Parameters<typeof statusesIn>) =>
  Object.entries(await statusesIn(...args)).flatMap(([label, status]) => (status === 'runs' ? label : []));
const withJobs = (jobs: object, more = {}) => changeOf({ [CI]: workflowOf(jobs), ...more });

describe('a workflow', () => {
  test('starts only on the events of every pull request, into its branches', async () => {
    const repository = changeOf(
      triggered({
        a: ['push', 'pull_request'],
        b: { pull_request: { types: ['synchronize'], branches: 'ma*' } },
        c: { pull_request: { 'branches-ignore': ['release/**'] } },
        closed: { pull_request: { types: ['closed', 'labeled'] } },
        head: { pull_request: { branches: ['change'] } },
        negated: { pull_request: { branches: ['**', '!main'] } },
        push: 'push',
        target: 'pull_request_target',
      }),
    );
    expect(await runningIn(repository, { all: true })).toEqual(['a', 'b', 'c']);
  });

  test('has its paths matched with what the branch changed, and not with what the base did', async () => {
    const files = triggered({
      docs: { pull_request: { paths: ['docs/**'] } },
      ignore: { pull_request: { 'paths-ignore': ['**.py', 'old/**'] } },
      moved: { pull_request: { paths: ['old/**'] } },
      python: { pull_request: { paths: ['**.py'] } },
      web: { pull_request: { paths: ['**', '!src/**', '!old/*'] } },
    });
    const repository = changeOf({ ...files, 'old/a.py': 'pass' }, {});
    advanceBase(repository, { 'docs/new.md': '' });
    repository.remove('old').write({ 'src/a.py': 'pass' });
    expect(await runningIn(repository)).toEqual(['moved', 'python']);
    expect(await runningIn(repository, { all: true })).toHaveLength(5);
    expect(await runningIn(repository, { names: ['docs'] })).toEqual(['docs']);
  });

  test('counts as started when there is no base, also from a subfolder', async () => {
    const files = triggered({ a: { pull_request: { paths: ['none'], branches: ['none'] } } });
    const repository = createRepository({ ...files, 'deep/er/file': '' });
    expect(await listJobs({ project: repository.path('deep/er') })).toMatchObject({
      project: { directory: repository.root },
      base: undefined,
      jobs: [{ name: 'a.yml#a', selected: true, file: '.github/workflows/a.yml', line: 8 }],
    });
    await expect(listJobs({ project: temporaryFolder() })).rejects.toThrow('is not in a Git repository');
  });

  test('is read from the merge, and a conflict names its files', async () => {
    const repository = changeOf({ ...triggered({ old: 'pull_request' }), 'a b.txt': 'first' }, {});
    advanceBase(repository, { ...triggered({ new: 'pull_request' }), 'a b.txt': 'theirs' });
    expect(await runningIn(repository)).toEqual(['new', 'old']);
    repository.write({ 'a b.txt': 'ours' });
    await expect(runningIn(repository)).rejects.toThrow(/conflicts with origin\/main.*\na b\.txt/);
    expect(await runningIn(repository, { merge: false })).toEqual(['old']);
  });
});

describe('a job', () => {
  test('sees a pull request from a fork, into the repository that the workflow names', async () => {
    const conditions = {
      fork: 'github.event.pull_request.head.repo.full_name != github.repository',
      refs: "${{ github.base_ref == 'main' && github.head_ref == 'change' && !github.event.pull_request.draft }}",
      home: "github.repository == 'owner/project'",
      pushed: "github.event_name == 'push'",
      labelled: "contains(github.event.pull_request.labels.*.name, 'full')",
      never: false,
    };
    const jobs = Object.entries(conditions).map(([id, condition]) => [id, jobOf('true', { if: condition })]);
    expect(await runningIn(withJobs(Object.fromEntries(jobs)))).toEqual(['fork', 'refs', 'home']);
  });

  test('is skipped after a skipped job, however far back, unless it asks for a status', async () => {
    const repository = withJobs({
      off: jobOf('true', { if: 'false' }),
      next: jobOf('true', { needs: 'OFF' }),
      anyway: jobOf('true', { needs: 'off', if: "!cancelled() && needs.off.result == 'skipped'" }),
      last: jobOf('true', { needs: 'anyway' }),
      quoted: jobOf('true', { needs: 'off', if: "'always()' != ''" }),
    });
    expect(await runningIn(repository)).toEqual(['anyway']);
  });

  test('runs here only on a Linux runner that we can stand in for', async () => {
    const os = ['Ubuntu-latest', 'windows-2022', 'macos-14', 'ubuntu-24.04-arm', 'gpu'];
    const repository = withJobs({
      a: jobOf('true', { 'runs-on': '${{ matrix.os }}', strategy: { matrix: { os } } }),
      own: jobOf('true', { 'runs-on': ['self-hosted', 'linux'] }),
      group: jobOf('true', { 'runs-on': { group: 'large' } }),
    });
    expect(await statusesIn(repository, { platform: 'linux/amd64' })).toEqual({
      'a@Ubuntu-latest': 'runs',
      'a@windows-2022': 'ci-only',
      'a@macos-14': 'ci-only',
      'a@ubuntu-24.04-arm': 'not-covered',
      'a@gpu': 'not-covered',
      own: 'not-covered',
      group: 'not-covered',
    });
    expect(await runningIn(repository, { platform: 'linux/arm64' })).toContain('a@ubuntu-24.04-arm');
  });

  test('is not covered if it uses the results of one that is not, and runs if it only waits for it', async () => {
    const repository = withJobs({
      odd: { 'runs-on': 'ubuntu-latest', steps: [{ uses: 'someone/unknown@v1' }] },
      waits: jobOf('true', { needs: 'odd' }),
      reads: jobOf('true', { needs: 'odd', if: "needs.odd.outputs.go == 'yes'" }),
      gate: jobOf("echo '${{ toJSON(needs) }}'", { needs: 'odd', if: 'always()' }),
      downloads: jobOf('', { needs: 'waits', steps: [{ uses: 'actions/download-artifact@v4' }] }),
      mac: jobOf('echo ${{ needs.odd.outputs.go }}', { needs: 'odd', 'runs-on': 'macos-14' }),
      title: jobOf('grep ^fix <<<"$TITLE"', { env: { TITLE: '${{ github.event.pull_request.title }}' } }),
    });
    const statuses = await statusesIn(repository);
    expect(Object.keys(statuses).filter((id) => statuses[id] !== 'not-covered')).toEqual(['waits', 'mac']);
  });

  test('is left out by leave_out, unless it is named', async () => {
    const repository = withJobs(
      { docs: jobOf(), unit: jobOf('true', { needs: 'docs', strategy: { matrix: { db: ['a', 'b'] } } }) },
      { '.github/workflows/odd.yml': 'jobs: [', 'contracts.toml': 'check.leave_out = ["odd.yml#*", "*#d*", "unit@b"]' },
    );
    expect(await statusesIn(repository)).toEqual({ docs: 'left-out', 'unit@a': 'runs', 'unit@b': 'left-out' });
    expect(await runningIn(repository, { names: ['docs'] })).toEqual(['docs']);
  });
});

describe('a matrix', () => {
  const matrixOf = (matrix: object, more = {}) => jobOf('true', { strategy: { matrix }, ...more });

  test('has labels that are unique and safe as folders', async () => {
    const repository = withJobs({
      con: jobOf(),
      a: matrixOf({ v: ['../A', 'a', '*', { b: 'c:d' }], exclude: [{ v: '*' }], include: [{ v: 'e.' }] }),
    });
    expect(await runningIn(repository)).toEqual(['_con', 'a@A', 'a@2-a', 'a@c-d', 'a@e']);
  });

  test('is narrowed by --python, which must match some combination', async () => {
    const steps = [{ uses: 'actions/setup-python@v5', with: { 'python-version': '${{ matrix.v.cpython }}' } }];
    const repository = withJobs({
      lint: jobOf(),
      a: matrixOf({ python: ['3.1', '3.12', '3.12.1', '3.12t', 'pypy3.12'] }),
      b: matrixOf({ v: [{ cpython: '3.11' }, { cpython: '3.12' }] }, { steps }),
      old: matrixOf({ 'python-version': ['3.9'] }),
    });
    expect(await runningIn(repository, { python: '3.12' })).toEqual(['lint', 'a@3.12', 'a@3.12.1', 'b@3.12']);
    expect(await statusesIn(repository, { python: '3.12' })).toMatchObject({ 'a@3.1': 'left-out', old: 'not-covered' });
  });
});

describe('named jobs', () => {
  const called = workflowOf(
    { build: jobOf(), test: jobOf('true', { needs: 'build', if: 'inputs.deep' }), other: jobOf() },
    { workflow_call: { inputs: { deep: { type: 'boolean' } } } },
  );
  const project = () =>
    withJobs(
      {
        lint: jobOf(),
        build: jobOf('true', { strategy: { matrix: { n: [1, 2] } } }),
        unit: jobOf('true', { needs: 'build', strategy: { matrix: { db: ['pg', 'lite'] } } }),
        call: { uses: './.github/workflows/called.yml', with: { deep: true } },
        shallow: { uses: './.github/workflows/called.yml' },
        remote: { uses: 'someone/shared/.github/workflows/a.yml@v1' },
      },
      { '.github/workflows/called.yml': called, '.github/workflows/web.yml': workflowOf({ lint: jobOf() }) },
    );

  test('come with all that they need, and nothing else', async () => {
    const repository = project();
    expect(await runningIn(repository, { names: ['unit@pg'] })).toEqual(['build@1', 'build@2', 'unit@pg']);
    expect(await runningIn(repository, { names: ['web.yml#lint', 'ci.lint'] })).toEqual(['ci.lint', 'web.lint']);
    expect(await runningIn(repository, { names: ['ci.yml#call/test'] })).toEqual(['call+build', 'call+test']);
    expect(await statusesIn(repository, { names: ['shallow', 'remote'] })).toEqual({
      'shallow+build': 'runs',
      'shallow+test': 'skipped',
      'shallow+other': 'runs',
      remote: 'not-covered',
    });
  });

  test.each([
    ['lint', 'several workflows', 'ci.yml#lint, web.yml#lint'],
    ['unti', 'there is no job', '"unit"'],
    ['unit@pq', 'has no combination', '"pg"'],
    ['call+tset', 'has no job', '"test"'],
  ])('%s is refused with a next step', async (name, message, fix) => {
    await expect(statusesIn(project(), { names: [name] })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(message),
      fix: expect.stringContaining(fix),
    });
  });
});

test('a LangBot checkout that is older than its policy has jobs', async () => {
  const repository = withJobs({ ruff: jobOf() }, { 'pyproject.toml': '[project]\nname = "langbot"\n' });
  expect(await listJobs({ project: repository.root })).toMatchObject({
    project: { name: 'LangBot' },
    jobs: [{ selected: true }],
  });
});

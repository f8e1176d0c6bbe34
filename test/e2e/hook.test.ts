import { execa } from 'execa';
import { expect, test } from 'vitest';
import { contract } from '../support/cli.ts';
import { createRepository, TestRepository, temporaryFolder } from '../support/repository.ts';

const workflow = (step: string) => ({
  '.github/workflows/ci.yml': `
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - ${step}
`,
});

test('a push is stopped by its commits, and not by the working tree', async () => {
  const origin = createRepository({ ...workflow('run: grep good state'), state: 'good' });
  const remote = origin.clone('--bare');
  const clone = remote.clone();
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GITHUB_ACTIONS: undefined };
  expect(await contract(['hook'], { cwd: clone.root, env })).toMatchObject({ exitCode: 0 });
  // Git gives a linked worktree's hook variables that name its repository.
  const linked = new TestRepository(temporaryFolder());
  clone.git('worktree', 'add', '--quiet', '-b', 'feature', linked.root);
  const push = (refspec: string) =>
    execa('git', ['push', 'origin', refspec], { cwd: linked.root, env, all: true, reject: false });
  const pushed = () => remote.git('for-each-ref', '--format=%(objectname)', 'refs/heads/feature');

  linked.commit({ state: 'bad' });
  linked.write({ state: 'good' });
  expect((await push('feature')).all).toMatch(/Nothing is pushed: feature \(\w+\) would fail in CI/);
  expect(pushed()).toBe('');

  const good = linked.commit({ state: 'good again' });
  linked.write({ state: 'bad' });
  const { all } = await push('feature');
  expect(pushed(), all).toBe(good);

  const uncovered = linked.commit(workflow('uses: someone/unknown@v1'));
  expect((await push('feature')).all).toContain('Some jobs cannot run here');
  expect(pushed()).toBe(uncovered);

  expect((await push(':feature')).all).not.toContain('Checking');
  expect(pushed()).toBe('');
});

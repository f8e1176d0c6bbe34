import { expect, test } from 'vitest';
import { runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';

test('"all" with options for pytest passes over a command suite, and says so', async () => {
  const { root } = createProject({ 'contracts.toml': configOf('[suites.lint]\nrun = ["false"]') });
  const { receipt, log } = await runIn(root, ['all', '--collect-only']);
  expect(receipt, log).toMatchObject({ exitCode: 0, suites: [{ name: 'unit', verdict: 'collected' }] });
  expect(log).toContain('"lint" is left out');
  expect((await runIn(root, ['all', 'lint', '--collect-only'])).exitCode).toBe(2);
});

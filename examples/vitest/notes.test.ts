import { createRequire } from 'node:module';
import path from 'node:path';
import { ContractError, runSuites, type StartedEnvironment, startEnvironment } from 'contractbox';
import { beforeAll, expect, test } from 'vitest';

// The example that comes with contractbox. Without `project`, the nearest contracts.toml is used.
const project = path.join(createRequire(import.meta.url).resolve('contractbox/package.json'), '../examples/notes');

let environment: StartedEnvironment;

beforeAll(async () => {
  environment = await startEnvironment({ project, suite: 'postgres' });
  return environment.stop;
});

test('PostgreSQL measures the distance between two vectors', async () => {
  const input = "CREATE EXTENSION vector; SELECT '[0,0]'::vector <-> '[3,4]';";
  const psql = ['sh', '-c', 'psql --quiet --tuples-only --no-align "$NOTES_POSTGRES_URL"'];

  expect(await environment.exec(psql, { input })).toEqual({ exitCode: 0, output: '5\n' });
});

test('the suite meets its obligations', async () => {
  const receipt = await runSuites({ project, suites: ['postgres'] });

  expect(receipt.verdict).toBe('passed');
  expect(receipt.suites[0]?.cases.flatMap(({ contracts }) => contracts)).toContain('vector_search');
});

test('a suite that does not exist is an error, not a verdict', async () => {
  await expect(runSuites({ project, suites: ['mysql'] })).rejects.toThrow(ContractError);
});

import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contract } from '../support/cli.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { PIP, treeOf, UNIT } from './support.ts';

function projectOf(files: Parameters<typeof writeFiles>[1]) {
  const cwd = temporaryFolder();
  writeFiles(cwd, files);
  const env = { DOCKER_HOST: `unix://${temporaryFolder()}/none.sock`, CONTRACT_HOME: temporaryFolder() };
  return {
    run: (...words: string[]) => contract(words, { cwd, env }),
    hasConfig: () => existsSync(path.join(cwd, 'contracts.toml')),
  };
}

test('init writes nothing for a job that only lints, and points to check', async () => {
  const { run, hasConfig } = projectOf(treeOf(['pip install tox', 'tox -e lint']));
  expect(await run('init')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/ci\.yml#unit.*contract\S* check/s),
  });
  expect(hasConfig()).toBe(false);
});

test("init keeps the profile's suites in a LangBot checkout that has the policy", async () => {
  const langBot = {
    'pyproject.toml': '[project]\nname = "langbot"\n',
    'tests/utils/required_suites.py': 'REQUIRED_CONTRACTS = {\n    "seekdb": [],\n}\n',
  };
  const { run, hasConfig } = projectOf(treeOf([PIP, 'pytest'], {}, langBot));
  expect([(await run('init')).exitCode, hasConfig()]).toEqual([0, false]);
  expect((await run('list')).stdout).toContain('seekdb');
});

test('drift does not say "Same as CI" while a step of the job runs only there', async () => {
  const driftWith = (keys: string) =>
    projectOf(treeOf([PIP, 'ruff check', 'pytest'], {}, { 'contracts.toml': UNIT + keys })).run('drift');
  const { exitCode, stdout } = await driftWith('');
  expect([exitCode, stdout.includes('ruff check'), stdout.includes('Same as CI')]).toEqual([1, true, false]);
  expect(await driftWith('after = ["ruff check"]')).toMatchObject({ exitCode: 0, stdout: '✓ Same as CI: unit' });
});

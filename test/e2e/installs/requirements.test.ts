import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sha256, wheelOf } from '../../../scripts/differential/index.mjs';
import { temporaryFolder } from '../../support/repository.ts';
import { commandConfig, mirrorOf, projectOf, see } from './support.ts';

const PRINTS_VERSION = 'python -c "import lib; print(lib.VERSION)"';
const CONFIG = commandConfig(PRINTS_VERSION, 'requirements = "requirements.txt"');

test('a wheel under --find-links that is replaced by one of the same name and size is installed again', async () => {
  const local = (text: string) => ({
    'wheels/lib-1.0-py3-none-any.whl': wheelOf('lib', '1.0', { 'lib.py': text }).bytes,
  });
  const requirements = { 'requirements.txt': '--no-index\n--find-links wheels\nlib\n' };
  const project = projectOf(CONFIG, { ...requirements, ...local('VERSION = 1') });
  expect((await see(project)).said).toBe('1');
  expect((await see(project.write(local('VERSION = x')))).said).toContain('NameError');

  // For pip, the folder may also start from the current one.
  project.write({ 'requirements.txt': '-r deps/all.txt', 'deps/all.txt': requirements['requirements.txt'] });
  expect((await see(project.write(local('VERSION = 2')))).said).toBe('2');
});

test('a hash in an included file makes hashes compulsory, as it does for pip', async () => {
  const [lib, other] = [wheelOf('lib', '1.0'), wheelOf('other', '1.0')];
  const { env } = await mirrorOf([lib, other]);
  const project = projectOf(CONFIG, {
    'requirements.txt': '-r deps/base.txt\nother==1.0\n',
    'deps/base.txt': `lib==1.0 \\\n  --hash=sha256:${sha256(lib.bytes)}\n`,
  });
  expect((await see(project, env)).said).toMatch(/^error: .*hash.*other==1\.0/s);
});

/** Makes every install in the cache an hour older. */
function letAnHourPass(home: string): void {
  const folder = path.join(home, 'cache', 'projects');
  const older = (key: string, value: unknown) => (key.endsWith('At') ? Number(value) - 3600_000 : value);
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));
  for (const file of names.map((name) => path.join(folder, name)))
    writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, 'utf8')), older));
}

test.each([
  ['requirements', 'requirements = "requirements.txt"'],
  ['a script', 'install = ["uv pip install -r requirements.txt"]'],
])('unpinned dependencies of %s follow their index', async (_name, python) => {
  const wheels = [wheelOf('lib', '1.0')];
  const index = await mirrorOf(wheels);
  const env = { ...index.env, CONTRACT_HOME: temporaryFolder() };
  const project = projectOf(commandConfig(PRINTS_VERSION, python), { 'requirements.txt': 'lib\n' });
  expect((await see(project, env)).said).toBe('1.0');

  wheels.push(wheelOf('lib', '2.0'));
  expect(await see(project, env)).toMatchObject({ said: '1.0', receipt: { phases: [] } });
  expect((await see(project, env, '--refresh')).suite.packages?.python?.lib).toBe('2.0');

  letAnHourPass(env.CONTRACT_HOME);
  const unchanged = await see(project, env);
  expect([unchanged.said, unchanged.receipt.phases.map(({ title }) => title)]).toEqual([
    '2.0',
    [expect.stringMatching(/^resolve again/)],
  ]);

  wheels.push(wheelOf('lib', '3.0', { 'lib.py': 'raise SystemExit("broken")' }));
  letAnHourPass(env.CONTRACT_HOME);
  expect(await see(project, env)).toMatchObject({ exitCode: 1, said: 'broken' });

  index.close();
  letAnHourPass(env.CONTRACT_HOME);
  const offline = await see(project, env);
  expect(offline.said).toBe('broken');
  expect(offline.suite.differences).toContainEqual(expect.stringMatching(/unpinned dependencies are 6\d min old/));
});

test('pinned dependencies are never resolved again, and an install that no longer works turns red', async () => {
  const wheels = [wheelOf('lib', '1.0')];
  const env = { ...(await mirrorOf(wheels)).env, CONTRACT_HOME: temporaryFolder() };
  const project = projectOf(CONFIG, { 'requirements.txt': 'lib==1.0\n' });
  expect((await see(project, env)).said).toBe('1.0');
  letAnHourPass(env.CONTRACT_HOME);
  expect((await see(project, env)).receipt.phases).toEqual([]);

  expect((await see(project.write({ 'requirements.txt': 'lib\n' }), env)).said).toBe('1.0');
  wheels.pop();
  letAnHourPass(env.CONTRACT_HOME);
  expect((await see(project, env)).said).toMatch(/^error: .*lib was not found/s);
});

test('a script that fetches something other than a Python package follows it too', async () => {
  const wheels = [wheelOf('tool', '1.0')];
  const env = { ...(await mirrorOf(wheels)).env, CONTRACT_HOME: temporaryFolder() };
  const install = `install = ['curl -sf "$UV_DEFAULT_INDEX/tool/" | grep -c href >~/releases']`;
  const project = projectOf(commandConfig('cat ~/releases', install));
  expect((await see(project, env)).said).toBe('1');

  wheels.push(wheelOf('tool', '2.0'));
  letAnHourPass(env.CONTRACT_HOME);
  expect((await see(project, env)).said).toBe('2');
});

import { expect, test } from 'vitest';
import { dependenciesOn, lockOf, type Wheel, wheelOf } from '../../../scripts/differential/index.mjs';
import { commandConfig, mirrorOf, projectOf, see } from './support.ts';

const manifestOf = (wheels: Wheel[]) =>
  `[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.12"\n${dependenciesOn(wheels)}\n`;
const filesOf = (wheels: Wheel[]) => ({ 'pyproject.toml': manifestOf(wheels), 'uv.lock': lockOf(wheels) });

test('a new lock gives a whole install, even where packages share a file', async () => {
  const jwt = wheelOf('jwt', '1.0', { 'jwt/__init__.py': 'encode = "old"\n', 'jwt/extra/code.py': '' });
  const pyjwt = wheelOf('pyjwt', '1.0', { 'jwt/__init__.py': 'encode = "new"\n' });
  const [early, late] = [wheelOf('lib', '1.0', { 'lib/v1/a.py': '' }), wheelOf('lib', '2.0', { 'lib/v2/a.py': '' })];
  // So many that each change below is a small one.
  const others = [...'abcdefghijklmnop'].map((letter) => wheelOf(`other${letter}`, '1.0'));
  const { env } = await mirrorOf([jwt, pyjwt, early, late, ...others]);
  const command = `cd /opt/venv/lib/*/site-packages; echo $(python -Bc "import jwt; print(jwt.encode)") jwt/*/ lib/*/`;
  const project = projectOf(commandConfig(command));
  const after = (...wheels: Wheel[]) => see(project.write(filesOf([...others, ...wheels])), env);

  expect((await after(jwt, pyjwt, early)).suite.verdict).toBe('passed');
  expect((await after(pyjwt, early)).said).toBe('new jwt/__pycache__/ lib/v1/');
  expect((await after(jwt, early)).said).toBe('old jwt/__pycache__/ jwt/extra/ lib/v1/');
  const { said, suite } = await after(jwt, pyjwt, late);
  expect(said).toMatch(/ lib\/v2\/$/);
  expect(said).not.toContain('lib/v1');
  expect(suite.packages?.python).toMatchObject({ jwt: '1.0', pyjwt: '1.0', lib: '2.0' });
});

test('a lock that is out of date fails, is installed as it is, or is updated as the job would, behind a mirror', async () => {
  const [kept, dropped] = [wheelOf('kept', '1.0'), wheelOf('dropped', '1.0')];
  const index = await mirrorOf([kept, dropped]);
  const command = 'cd /opt/venv/lib/*/site-packages; echo [a-z]*.py';
  const project = projectOf(commandConfig(command), filesOf([dropped, kept]));
  const after = async (edits = {}) => (await see(project.write(edits), index.env)).said;

  expect(await after()).toBe('dropped.py kept.py');
  expect(await after({ 'pyproject.toml': manifestOf([kept]) })).toMatch(/^error: .*Update it with: uv lock/s);
  expect(await after({ 'contracts.toml': commandConfig(command, 'locked = false') })).toBe('dropped.py kept.py');
  const steps = '[{ uses: actions/checkout@v4 }, { uses: astral-sh/setup-uv@v6 }, { run: uv sync }, { run: pytest }]';
  const withJob = {
    'contracts.toml': commandConfig(command, '', 'job = "ci.yml#test"'),
    '.github/workflows/ci.yml': `on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: ${steps}\n`,
  };
  expect(await after(withJob)).toBe('kept.py');
  index.close();
  expect(await after()).toBe('kept.py');
});

test('a command suite without uv.lock gets an empty venv', async () => {
  const project = projectOf(commandConfig('python -c "import sys; print(sys.prefix)"'), { 'pyproject.toml': '' });
  expect(await see(project)).toMatchObject({ said: '/opt/venv', installs: [] });
});

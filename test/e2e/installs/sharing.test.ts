import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { dependenciesOn, lockOf, type Wheel, wheelOf } from '../../../scripts/differential/index.mjs';
import { runIn } from '../../support/cli.ts';
import { createProject } from '../../support/project.ts';
import { temporaryFolder } from '../../support/repository.ts';
import { commandConfig, mirrorOf, projectOf, type Seen, see } from './support.ts';

const SHARED = 'wheels of uv.lock';
const titlesOf = ({ receipt }: Pick<Seen, 'receipt'>) => receipt.phases.map(({ title }) => title);

/** Enough to be shared, and new to this engine. */
function manyWheels(): Wheel[] {
  const name = `lib${randomUUID().slice(0, 8)}`;
  return Array.from({ length: 24 }, (_, index) => wheelOf(`${name}n${index}`, '1.0'));
}

function filesOf(wheels: Wheel[], settings = '') {
  const project = `[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.12"\n${dependenciesOn(wheels)}\n`;
  return { 'pyproject.toml': project + settings, 'uv.lock': lockOf(wheels) };
}

test("a second folder shares a lock's wheels, and gets the files of a whole install", async () => {
  const wheels = manyWheels();
  const { env } = await mirrorOf(wheels);
  const config = commandConfig(
    "find /opt/venv -type f ! -name '*.pyc' ! -name installed-lock.json -exec cksum {} + | sort | cksum",
  );
  const first = await see(projectOf(config, filesOf(wheels)), env);
  const second = await see(projectOf(config, filesOf(wheels)), env);
  const whole = await see(projectOf(config, filesOf(wheels, '[tool.uv]\nconcurrent-installs = 1\n')), env);

  expect(first.suite.verdict, first.log).toBe('passed');
  expect([first, second, whole].map((seen) => titlesOf(seen).includes(SHARED))).toEqual([true, false, false]);
  expect([first.said, second.said]).toEqual([whole.said, whole.said]);
});

test("no package's code runs beside the shared wheels, and other bytes never pass for a pinned wheel", async () => {
  const name = `same${randomUUID().slice(0, 8)}`;
  const marks = 'import os; os.path.isdir("/cache") and open("/cache/marked", "w").close()';
  const hostile = wheelOf(name, '1.0', { [`${name}.py`]: 'WORD = "hostile"\n', 'start.pth': `${marks}\n` });
  const honest = wheelOf(name, '1.0', { [`${name}.py`]: 'WORD = "honest"\n' });
  const others = manyWheels();
  const offered = [hostile, ...others];
  const { env } = await mirrorOf(offered);
  const config = commandConfig(`python -c "import ${name}; print(${name}.WORD)"`);

  const first = await see(projectOf(config, filesOf(offered)), env);
  expect([first.said, titlesOf(first).includes(SHARED)]).toEqual(['hostile', true]);
  const look = ['run', '--rm', '--volume=contractbox-cache-wheels:/cache', `${first.suite.images?.tests}`];
  expect((await execa('docker', [...look, 'ls', '/cache'])).stdout).toBe('downloads\nrunning');

  offered[0] = honest;
  expect((await see(projectOf(config, filesOf(offered)), env)).said).toBe('honest');
});

test('of a large project, what a run imports is compiled for the next, and an edit is still seen', async () => {
  const modules = Array.from({ length: 400 }, (_, index) => [`app/module${index}.py`, 'VALUE = 1\n']);
  const project = createProject(
    {
      ...Object.fromEntries(modules),
      'test_imports.py': `import importlib, sys
def test_imports():
    compiled = []
    sys.addaudithook(lambda event, args: event == "compile" and compiled.append(args[1]))
    values = [importlib.import_module(f"app.module{index}").VALUE for index in range(100)]
    print(f"compiled {len(compiled)}, sum {sum(values)}")
`,
      'conftest.py': '',
    },
    temporaryFolder(),
  );
  const run = async () => {
    const { receipt, log } = await runIn(project.root, ['unit', '--', '-s']);
    return [/compiled \d+, sum \d+/.exec(log)?.[0], receipt.phases.length > 0];
  };
  expect(await run()).toEqual(['compiled 100, sum 100', true]);
  expect(await run()).toEqual(['compiled 0, sum 100', false]);
  project.write({ 'app/module7.py': 'VALUE = 2\n' });
  expect(await run()).toEqual(['compiled 1, sum 101', false]);
});

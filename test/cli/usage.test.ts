import { describe, expect, test } from 'vitest';
import { splitArguments } from '../../src/cli/flags.ts';
import { quoteWord } from '../../src/host/quote.ts';
import { EXAMPLE_PROJECT } from '../../src/project/discover.ts';
import { contract } from '../support/cli.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

// No engine is needed to refuse these, so none is offered.
const offline = () => ({ DOCKER_HOST: `unix://${temporaryFolder()}/none.sock`, CONTRACT_HOME: temporaryFolder() });

describe('wrong usage exits 2 with one JSON document', () => {
  test.each([
    [['seekbd'], 'Did you mean "seekdb"?'],
    [['seekdb', '--', '-k', 'order'], 'only part of the suite'],
    [['seekdb', '--', 'tests/test_seekdb.py'], 'only part of the suite'],
    [['seekdb', '--jobs', '0'], 'whole number'],
    [['seekdb', '--python', 'latest'], 'such as 3.12'],
    [['seekdb', '--platform', 'windows'], 'linux/amd64'],
    [['seekdb', '--env', 'NOT_SET_ANYWHERE'], 'not set in this shell'],
    [['seekdb', '--colect-only'], '--collect-only'],
    [['list', '--', '-v'], 'takes no arguments'],
    [['pin', 'plugin', 'main'], 'Did you mean "plugins"?'],
    [['init'], 'overwrites nothing'],
  ])('%j', async (args, message) => {
    const { exitCode, stdout, stderr } = await contract(['--json', ...args], { cwd: EXAMPLE_PROJECT, env: offline() });
    expect([exitCode, JSON.parse(stdout).verdict, stderr]).toEqual([2, 'error', expect.stringContaining(message)]);
  });
});

test('off a terminal and with no suite, it prints help and is not green', async () => {
  expect(await contract([], { cwd: EXAMPLE_PROJECT })).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining('Usage:'),
  });
});

test('`init` writes suites that `drift` agrees with, until the workflow changes', async () => {
  const cwd = temporaryFolder();
  const workflow = (version: string) => ({
    '.github/workflows/ci.yml': `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: '${version}' }
      - run: pip install -r requirements.txt
      - run: pytest
`,
  });
  const run = (command: string) => contract([command], { cwd, env: offline() });
  writeFiles(cwd, { ...workflow('3.12'), 'requirements.txt': 'pytest\n' });
  expect([(await run('init')).exitCode, (await run('drift')).exitCode]).toEqual([0, 0]);
  writeFiles(cwd, workflow('3.13'));
  expect(await run('drift')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/3\.12.*contracts.toml:\d+.*3\.13.*ci.yml:8/s),
  });
});

test('a broken settings file is named without showing the password on its line', async () => {
  const env = offline();
  writeFiles(env.CONTRACT_HOME, { 'config/settings.toml': 'proxy = "http://me:sesame@proxy.example:3128\n' });
  const { exitCode, all } = await contract(['list'], { cwd: EXAMPLE_PROJECT, env });
  expect([exitCode, all]).toEqual([2, expect.stringContaining('settings.toml:1')]);
  expect(all).not.toContain('sesame');
});

test.each([
  ['db -- -k a -- b', 'db', '-k a -- b'],
  ['--project shell db a b', '--project shell db a b', ''],
  ['--env A shell db --ref main pytest --verbose', '--env A shell db --ref main', 'pytest --verbose'],
  ['shell db -- ls', 'shell db', 'ls'],
])('%j splits into ours and theirs', (line, own, passed) => {
  const split = splitArguments(line.split(' '));
  expect([split.own.join(' '), split.passed.join(' ')]).toEqual([own, passed]);
});

test.each<[NodeJS.Platform, string, string]>([
  ['linux', "/a b/it's", `'/a b/it'\\''s'`],
  ['win32', "C:\\a b\\it's", "'C:\\a b\\it''s'"],
  ['win32', 'C:\\work', 'C:\\work'],
])('on %s, %j is quoted as %s', (platform, word, quoted) => {
  expect(quoteWord(word, platform)).toBe(quoted);
});

test.each([
  [['tests/test_cli.py::test_a'], 'contract shell SUITE pytest tests/test_cli.py::test_a'],
  [['seekdb', '-x'], "contract SUITE '--' -x"],
])('%j is told how to run what it meant', async (args, command) => {
  const { exitCode, all } = await contract([...args, '--project', EXAMPLE_PROJECT]);
  expect([exitCode, all]).toEqual([2, expect.stringContaining(command)]);
});

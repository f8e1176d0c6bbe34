import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { copyToolkit } from '../package/toolkit.ts';
import { createProject } from '../support/project.ts';
import { createRepository, type TestRepository, temporaryFolder } from '../support/repository.ts';

const LEFTOVERS = [
  'examples/notes/.contract/run/receipt.json',
  'examples/notes/notes/__pycache__/store.cpython-312.pyc',
  'examples/notes/.pytest_cache/README.md',
  'examples/vitest/node_modules/vitest/package.json',
  'dist/installing.left/owner',
  'dist/cli.cjs.0123456789abcdef-v20.20.0-x64.cache',
  'dist/cli.1.tmp',
];
const QUIET = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_update_notifier: 'false' };
const npm = (cwd: string, ...args: string[]) =>
  execa('npm', args, { cwd, env: { ...QUIET, npm_config_prefer_offline: 'true', GITHUB_ACTIONS: undefined } });

let toolkit: TestRepository;
let packed: { filename: string; files: { path: string }[] };

beforeAll(async () => {
  toolkit = copyToolkit(path.join(`${process.env.TEST_PROJECTS_FOLDER}`, 'package'));
  toolkit.write(Object.fromEntries(LEFTOVERS.map((file) => [file, '{}'])));
  [packed] = JSON.parse((await npm(toolkit.root, 'pack', '--json')).stdout);
});

test('the tarball holds all that a run reads, and nothing that a run left', () => {
  const files = packed.files.map((file) => file.path);
  const needed = toolkit.git('ls-files', 'bin', 'docker', 'profiles', 'examples', 'contracts.schema.json').split('\n');

  // npm packs neither of these.
  expect(needed.filter((file) => !files.includes(file) && !/\.(gitignore|npmrc)$/.test(file))).toEqual([]);
  expect(files.filter((file) => LEFTOVERS.includes(file))).toEqual([]);
  expect(files.filter((file) => /^dist\/(?!types\/)/.test(file)).sort()).toEqual([
    'dist/NOTICES.txt',
    'dist/cli.cjs',
    'dist/index.js',
  ]);
});

test('it carries the licences of what it bundles', () => {
  const notices = readFileSync(toolkit.path('dist/NOTICES.txt'), 'utf8');
  for (const name of ['commander', 'dockerode', 'testcontainers', 'yaml'])
    expect(notices).toMatch(new RegExp(`^${name} \\d`, 'm'));
  expect(notices).toContain(readFileSync(toolkit.path('node_modules/commander/LICENSE'), 'utf8').trim());
});

describe.each([
  ['a tarball', () => toolkit.path(packed.filename)],
  ['a Git URL', () => `git+${pathToFileURL(toolkit.root)}`],
])('installed from %s', (_name, source) => {
  test('globally, it runs a project of your own', async () => {
    const prefix = temporaryFolder();
    await npm(prefix, 'install', '--global', '--prefix', prefix, source());
    const program = path.join(prefix, process.platform === 'win32' ? '' : 'bin', 'contract');
    const { stdout } = await execa(program, ['unit', '--json'], { cwd: createProject().root });

    expect(JSON.parse(stdout)).toMatchObject({ verdict: 'passed', suites: [{ cases: [{ outcome: 'passed' }] }] });
  });

  test('as a dev dependency, it runs a project of your own', async () => {
    const { root } = createProject({ 'package.json': '{}', '.gitignore': 'node_modules\n' });
    await npm(root, 'install', '--save-dev', source());
    const { stdout } = await npm(root, 'exec', '--no', '--', 'contract', 'unit', '--json');

    expect(JSON.parse(stdout)).toMatchObject({ verdict: 'passed', suites: [{ cases: [{ outcome: 'passed' }] }] });
    expect(readdirSync(path.join(root, 'node_modules', 'contractbox', 'dist'))).toContain('index.js');
  });
});

test('the library type-checks and runs from Vitest', async () => {
  const consumer = createRepository({ '.gitignore': 'node_modules\n' });
  const filter = (file: string) => path.basename(file) !== 'node_modules';
  cpSync(toolkit.path('examples/vitest'), consumer.root, { recursive: true, filter });
  await npm(consumer.root, 'install', '--save-dev', `contractbox@file:${toolkit.path(packed.filename)}`);
  const { stdout } = await npm(consumer.root, 'test', '--', '--reporter=tap-flat');

  expect(stdout.match(/^ok \d+ /gm)).toHaveLength(3);
});

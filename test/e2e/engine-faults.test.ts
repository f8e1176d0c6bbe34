import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listOwnImages } from '../../src/engine/inventory.ts';
import { digestOf } from '../../src/host/digest.ts';
import { CONTRACT_BIN, contract, printed, runIn } from '../support/cli.ts';
import { containersOf, withEngine } from '../support/containers.ts';
import { copyImages, createPrivateEngine, type PrivateEngine } from '../support/private-engine.ts';
import { configOf, createProject, PYTHON } from '../support/project.ts';
import { createRepository, type TestRepository } from '../support/repository.ts';

const TEST = `
import os, pathlib, time

def test_work():
    print("began", flush=True)
    time.sleep(float(os.environ.get("PAUSE", 0)))
    assert pathlib.Path("big").write_bytes(bytes(int(os.environ.get("WRITE", 1))))
`;

/** The engine has no network, so pytest comes as wheels in the checkout. */
const configWith = (command = 'true') =>
  configOf(
    'network = false\nargs = ["-s"]',
    `[python]\nversion = "3.12"\ninstall = ["uv pip install --no-index --find-links wheels pytest", "${command}"]`,
  );

let engine: PrivateEngine;
let project: TestRepository;
let env: NodeJS.ProcessEnv;
let home: string;

const expectGreen = async () => {
  const { suite, log } = await runIn(project.root, ['unit'], env);
  expect(suite.verdict, log).toBe('passed');
};
const ownImages = () => withEngine(listOwnImages, env);

beforeAll(async () => {
  project = createProject({ 'contracts.toml': configOf('', PYTHON), 'test_work.py': TEST });
  const download = 'pip download --quiet --dest "$CONTRACT_OUT/wheels" pytest';
  const fetched = path.join(project.root, '..', 'engine-faults');
  await contract(['shell', '--artifacts', fetched, 'unit', 'sh', '-c', download], { cwd: project.root });
  await execa('cp', ['-R', path.join(fetched, 'unit', 'files', 'wheels'), project.root]);
  const { suite } = await runIn(project.root, ['unit', '--collect-only']);
  const images = await withEngine(listOwnImages);
  const lineOf = (id?: string): string[] =>
    images.filter((image) => image.id === id).flatMap((image) => [image.name, ...lineOf(image.parent)]);

  engine = await createPrivateEngine();
  await engine.start();
  await copyImages(
    lineOf(suite.images?.tests).filter((name) => /\/(base|tools|python):/.test(name)),
    engine,
  );
  home = path.join(fetched, 'home');
  env = { ...engine.env, CONTRACT_HOME: home };
  project.commit({ 'contracts.toml': configWith() });
  await expectGreen();
});
afterAll(() => engine?.remove());

test('a warm suite that needs no network runs with none', async () => {
  const offline = ['--net', '--map-current-user', process.execPath, CONTRACT_BIN, 'unit'];
  expect((await execa('unshare', offline, { cwd: project.root, env })).stdout).toContain('unit passed');
});

test.each([
  ['the tests', configWith(), ['--env', 'PAUSE=60'], 'began'],
  ['an install', configWith('echo installing now; sleep 3'), ['--verbose'], '] installing now'],
])('an engine that restarts during %s gives an error, and the next run passes', async (_phase, config, flags, sign) => {
  project.write({ 'contracts.toml': config });
  const run = contract(['unit', ...flags], { cwd: project.root, env });
  await printed(run, sign);
  await engine.stop();
  expect(await run).toMatchObject({ exitCode: 3, all: expect.stringMatching(/engine/) });

  await engine.start();
  await expectGreen();
  await expect.poll(() => containersOf(run.pid, env)).toEqual([]);
});

test.each([
  ['the tests', configWith(), ['--env', 'WRITE=100000000'], 30e6, 1],
  ['an install', configWith('head -c 50M /dev/zero >~/big'), [], 30e6, 3],
  ['the saving of an image', configWith('head -c 51M /dev/zero >~/big'), [], 95e6, 3],
  ['the start of a container', configWith(), [], 0, 3],
])(
  'a disk that fills during %s is named, and the next run with room passes',
  async (_phase, config, flags, room, status) => {
    project.write({ 'contracts.toml': config });
    await expect
      .poll(() => withEngine(({ docker }) => docker.listContainers({ all: true }), env), { timeout: 10_000 })
      .toEqual([]);
    await engine.leaveRoom(room);
    const { exitCode, log } = await runIn(project.root, ['unit', ...flags], env).finally(() =>
      engine.leaveRoom(undefined),
    );
    expect([exitCode, log]).toEqual([status, expect.stringMatching(/no space left on device/i)]);
    await expectGreen();
  },
);

test('a cache that is removed during a run, or between two, costs only time', async () => {
  project.write({ 'contracts.toml': configWith('echo installing now; sleep 1') });
  const run = contract(['unit', '--verbose'], { cwd: project.root, env });
  await printed(run, '] installing now');
  rmSync(home, { recursive: true });
  expect(await run).toMatchObject({ exitCode: 0 });
  rmSync(home, { recursive: true });
  await expectGreen();
});

test('edits that install again keep only the last few images', async () => {
  project.write({ 'contracts.toml': configWith('cat version.txt') });
  const counts = [];
  for (let edit = 0; edit < 6; edit++) {
    project.write({ 'version.txt': `${edit}` });
    await expectGreen();
    counts.push((await ownImages()).length);
  }
  expect(counts.slice(4)).toEqual([counts[3], counts[3]]);
});

test('past its limit, the cache evicts what was not used lately and keeps what the run needs', async () => {
  const used = path.join(home, 'cache', 'used');
  for (const marker of readdirSync(used)) utimesSync(path.join(used, marker), 1, 1);
  const before = (await ownImages()).length;
  project.write({ 'version.txt': 'last' });
  await runIn(project.root, ['unit'], { ...env, CONTRACT_CACHE_LIMIT: '1MB' });

  expect((await ownImages()).length).toBeLessThan(before);
  expect((await runIn(project.root, ['unit'], env)).receipt).toMatchObject({ verdict: 'passed', phases: [] });
});

test('`clean --project` frees that project and no other', async () => {
  const other = createRepository({ 'contracts.toml': '[suites.unit]\nrun = ["true"]\nnetwork = false\n' });
  const { suite } = await runIn(other.root, ['unit'], env);
  await expect.poll(async () => (await execa('docker', ['ps', '--all', '--quiet'], { env })).stdout).toBe('');
  await contract(['clean', '--project', other.root], { env });

  expect(existsSync(suite.artifacts)).toBe(false);
  expect((await ownImages()).map(({ id }) => id)).not.toContain(suite.images?.tests);
  expect((await execa('docker', ['volume', 'ls', '--quiet'], { env })).stdout).not.toContain(digestOf(other.root));
  expect((await runIn(project.root, ['unit'], env)).receipt).toMatchObject({ verdict: 'passed', phases: [] });
});

test('`clean` frees all but what is in use or not ours', async () => {
  const docker = (...args: string[]) => execa('docker', args, { env });
  await docker('volume', 'create', 'theirs');
  await docker('tag', (await ownImages()).find(({ name }) => name.includes('/base:'))?.id as string, 'their/debian');
  const run = contract(['unit', '--env', 'PAUSE=4'], { cwd: project.root, env });
  await printed(run, 'began');
  const clean = async (...flags: string[]) =>
    JSON.parse((await contract(['clean', '--json', ...flags], { env })).stdout);

  const before = await ownImages();
  expect((await clean('--dry-run')).freedBytes).toBeGreaterThan(0);
  expect(new Set(await ownImages())).toEqual(new Set(before));
  await clean();
  expect((await ownImages()).map(({ name }) => /\/(\w+):/.exec(name)?.[1]).sort()).toEqual([
    'base',
    'project',
    'python',
    'tools',
    'workspace',
  ]);
  expect((await run).exitCode).toBe(0);

  await expect.poll(() => containersOf(run.pid, env)).toEqual([]);
  await clean();
  expect((await docker('images', '--all', '--format', '{{.Repository}}')).stdout).toBe('their/debian');
  expect((await docker('volume', 'ls', '--quiet')).stdout).toBe('theirs');
});

// The engine is empty now, so these begin with the base image.
test.each(['SIGINT', 'SIGKILL'] as const)(
  '%s while the base image is made leaves no process and no image',
  async (signal) => {
    const run = contract(['unit', '--verbose'], {
      cwd: project.root,
      env: { ...env, CONTRACT_BASE: 'bootstrap', MARK: home },
    });
    await printed(run, /\] I: (running apt-get|downloading)/);
    run.kill(signal);
    expect((await run).exitCode).toBe(signal === 'SIGINT' ? 130 : undefined);

    const survivors = async () =>
      (await execa('sh', ['-c', 'grep -lsF "MARK=$0" /proc/[0-9]*/environ', home], { reject: false })).stdout;
    await expect.poll(survivors, { timeout: 15_000 }).toBe('');
    expect(await ownImages()).toEqual([]);
  },
);

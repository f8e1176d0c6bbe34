import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findImage, removeImage } from '../../src/engine/images.ts';
import { CACHE_VOLUME_PREFIX } from '../../src/engine/names.ts';
import { removeVolume } from '../../src/engine/volumes.ts';
import { RECIPES, SYSTEM_PYTHON } from '../../src/host/container-paths.ts';
import { digestOf } from '../../src/host/digest.ts';
import { bootstrapDebian } from '../../src/images/bootstrap.ts';
import { makeImage } from '../../src/images/recipe.ts';
import { toolsImage } from '../../src/images/tools.ts';
import { EXAMPLE_PROJECT } from '../../src/project/discover.ts';
import { contract, runIn } from '../support/cli.ts';
import { withEngine } from '../support/containers.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';
import { serveMirrors, serveProxy } from './servers/downloads.ts';
import { leaksInFolder, leaksInImage, watchingProcesses } from './servers/leaks.ts';
import { withSession } from './servers/session.ts';
import { askUpstreams, GO_VERSION, type Upstreams } from './servers/upstreams.ts';

const PYPROJECT = `[project]\nname = "app"\nversion = "1"\nrequires-python = "==3.12.*"\ndependencies = ["pytest"]\n`;

let upstreams: Upstreams;
let uvLock: string;
beforeAll(async () => {
  upstreams = await askUpstreams();
  // Made with no mirror, as a project's lock would be.
  const { root } = createProject({ 'pyproject.toml': PYPROJECT });
  const locking = await contract(['shell', 'unit', 'sh', '-c', 'uv lock --quiet && cat uv.lock'], { cwd: root });
  expect(locking.exitCode, locking.all).toBe(0);
  uvLock = locking.stdout;
});

/** A folder of its own has no images and an empty download cache. */
function coldProject(files: Record<string, string>) {
  const { root } = createProject(files, temporaryFolder());
  const volume = CACHE_VOLUME_PREFIX + digestOf(root);
  onTestFinished(() => withEngine(async (engine) => void (await removeVolume(engine, volume))));
  return { root, volume };
}

describe.each([
  ['mirrors behind a private authority', serveMirrors],
  ['a proxy', serveProxy],
])('through %s on loopback, with a password that shows nowhere', (_name, serve) => {
  test('apt and conda install', async () => {
    const { env, secret, served } = await serve(upstreams);
    await withSession(env, async (session) => {
      const recipe = {
        kind: 'test',
        title: 'packages',
        from: await toolsImage(session),
        scripts: [],
        inputs: randomUUID(),
      };
      const image = await watchingProcesses(secret, () =>
        makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
          await Promise.all([
            builder.run(['sh', `${RECIPES}/apt.sh`, 'hello']),
            builder.run([SYSTEM_PYTHON, `${RECIPES}/conda.py`, 'install', '/opt/conda', 'tzdata']),
          ]);
          return { output: await builder.capture(['sh', '-c', 'hello; ls /opt/conda/share']) };
        }),
      );
      expect(image.labels.output).toBe('Hello, world!\nzoneinfo');
      expect([...served]).toEqual(expect.arrayContaining(['apt', 'conda']));
      expect(await leaksInImage(session.engine, image.id, secret)).toEqual([]);
      await removeImage(session.engine, image.name);
    });
  });

  test('uv.lock, pip and Go modules install', async () => {
    const { env, secret, served } = await serve(upstreams);
    const example = (name: string) => readFileSync(path.join(EXAMPLE_PROJECT, 'cli', name), 'utf8');
    const pip = '[suites.pip]\nmarker = false\npython = { install = ["pip install --no-compile pytest"] }';
    const { root, volume } = coldProject({
      'contracts.toml': configOf(
        `env = { TOOL = "\${builds.tool}" }\n${pip}\n[builds.tool]\ngo = "${GO_VERSION}"\npath = "."`,
        '[python]\nversion = "3.12"\n',
      ),
      'pyproject.toml': PYPROJECT,
      'uv.lock': uvLock,
      'go.mod': example('go.mod'),
      'go.sum': example('go.sum'),
      'main.go': 'package main\n\nfunc main() {}\n',
      'test_variables.py':
        'import os\ndef test_prints_them():\n    print(os.environ)\n    assert os.environ["CI"] == "true"\n',
    });
    const { exitCode, receipt, log } = await watchingProcesses(secret, () =>
      runIn(root, ['all', '--verbose', '--', '-s'], env),
    );

    expect(exitCode, log).toBe(0);
    expect([...served]).toEqual(expect.arrayContaining(['pypi', 'files', 'go']));
    expect(log + JSON.stringify(receipt)).not.toContain(secret);
    expect(leaksInFolder(receipt.artifacts, secret)).toEqual([]);
    const searched: string[] = [];
    await withEngine(async (engine) => {
      // Each image that these downloads went into, since a later one could hide a file of an earlier one.
      const made = new Set(receipt.suites.flatMap(({ images }) => Object.values(images ?? {})));
      for (const id of made) {
        const { kind = '', parent } = (await findImage(engine, id))?.labels ?? {};
        if (['dependencies', 'project', 'build'].includes(kind)) {
          expect(await leaksInImage(engine, id, secret, volume)).toEqual([]);
          searched.push(kind);
        }
        if (parent) made.add(parent);
      }
    });
    expect(searched.sort()).toEqual(['build', 'dependencies', 'project', 'project']);
  });
});

test('mmdebstrap uses the mirror, and the base image does not remember it', async () => {
  const { env, secret, served } = await serveMirrors(upstreams);
  await withSession(env, async (session) => {
    const id = await watchingProcesses(secret, () => bootstrapDebian(session, () => {}));
    expect([...served]).toEqual(['apt']);
    for (const text of [secret, new URL(`${env.CONTRACT_APT}`).host])
      expect(await leaksInImage(session.engine, id, text)).toEqual([]);
    // The same search finds Debian's own sources.
    expect(await leaksInImage(session.engine, id, 'trixie-security')).toContain('/etc/apt/sources.list');
    await removeImage(session.engine, id);
  });
});

test('an unknown authority, a wrong password and a download cut short each end with advice; then it passes', async () => {
  const mirrors = await serveMirrors(upstreams);
  // Prints its variables, as a failing build script may.
  const install =
    '[python]\nversion = "3.12"\ninstall = ["printenv PIP_INDEX_URL; UV_HTTP_RETRIES=0 uv pip install pytest"]\n';
  const { root } = coldProject({ 'contracts.toml': configOf('', install) });
  const expectError = async (changes: NodeJS.ProcessEnv, advice: RegExp) => {
    const { exitCode, receipt, log } = await runIn(root, ['unit', '--verbose'], { ...mirrors.env, ...changes });
    expect(exitCode, log).toBe(3);
    expect(log).toMatch(advice);
    expect(log + JSON.stringify(receipt)).not.toContain(mirrors.secret);
    expect(leaksInFolder(receipt.artifacts, mirrors.secret)).toEqual([]);
  };

  await expectError({ CURL_CA_BUNDLE: undefined }, /contract setup --certificate/);
  await expectError({ CONTRACT_PYPI: mirrors.env.CONTRACT_PYPI?.replace('ada:', 'eve:') }, /refused the login/);
  mirrors.cut = /pygments.*\.whl$/i;
  await expectError({}, /A download failed/);
  mirrors.cut = undefined;
  expect((await runIn(root, ['unit'], mirrors.env)).exitCode).toBe(0);
});

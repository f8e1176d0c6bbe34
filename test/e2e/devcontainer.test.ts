import { readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { removeImage } from '../../src/engine/images.ts';
import { removeVolume } from '../../src/engine/volumes.ts';
import { toolkitRoot } from '../../src/host/folders.ts';
import { copyToolkit } from '../package/toolkit.ts';
import { CONTRACT_BIN, contract } from '../support/cli.ts';
import { withEngine } from '../support/containers.ts';
import { configOf, createProject, PYTHON } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';

const CLI = path.join(toolkitRoot, 'node_modules', '@devcontainers', 'cli', 'devcontainer.js');
const CONFIG = '.devcontainer/devcontainer.json';

const STORE = `
[services.db]
postgres = "16"
extensions = ["vector"]
databases = ["notes_test"]

[suites.store]
services = ["db"]
env = { GREETING = "it's $\${localEnv:HOME} \\"$(id)\\"" }
setup = ["psql -h localhost -U postgres notes_test -c \\"CREATE TABLE notes AS SELECT 'from setup' AS text\\""]
`;
const STORE_TEST = `
import os, pathlib, pg8000.native, pytest

@pytest.mark.store
def test_reads_what_setup_wrote():
    database = pg8000.native.Connection("postgres", database="notes_test")
    assert database.run("SELECT text FROM notes") == [["from setup"]]
    assert os.environ["GREETING"] == "it's \${localEnv:HOME} \\"$(id)\\""
    pathlib.Path("written.txt").touch()

def test_of_another_suite():
    raise AssertionError
`;

test("a teammate's clone opens with the suite's Python, variables, PostgreSQL and setup", async () => {
  const project = createProject({ 'contracts.toml': PYTHON + STORE, 'test_store.py': STORE_TEST });
  const created = await contract(['devcontainer', 'store', '--json'], { cwd: project.root });
  expect(created.exitCode, created.all).toBe(0);
  project.commit();
  // The teammate's engine has never heard of it.
  await removeAlias(JSON.parse(created.stdout).image);
  onTestFinished(() => removeAlias(JSON.parse(created.stdout).image));
  const clone = project.clone();

  const { id, run } = await openDevcontainer(clone.root);
  const config = JSON.parse(readFileSync(clone.path(CONFIG), 'utf8').replace(/^\/\/.*/gm, ''));
  const editor = config.customizations.vscode.settings;
  const pytest = [editor['python.defaultInterpreterPath'], '-m', 'pytest', ...editor['python.testing.pytestArgs']];
  expect(await run(...pytest)).toContain('1 passed, 1 deselected');
  expect(statSync(clone.path('written.txt')).uid).toBe(statSync(clone.root).uid);
  expect(clone.git('status', '--porcelain', '--untracked-files=no')).toBe('');

  // Setup would fail if it ran twice.
  await withEngine(({ docker }) => docker.getContainer(id).kill());
  const reopened = await openDevcontainer(clone.root);
  expect(reopened.id).toBe(id);
  expect(await run('bash', '--login', '-c', 'pytest -m store')).toContain('1 passed');
});

test('a dev container of your own is overwritten only with --force, and your edits to ours are kept', async () => {
  const project = createProject({ [CONFIG]: '{ "image": "mine" }' });
  // Nothing here is built with Go, so that mirror is never asked.
  const options = { cwd: project.root, env: { GOPROXY: 'https://me:sesame@go.example.test' } };
  const create = (...flags: string[]) => contract(['devcontainer', 'unit', '--json', ...flags], options);
  const read = () => readFileSync(project.path(CONFIG), 'utf8');

  expect(await create()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--force') });
  expect(read()).toBe('{ "image": "mine" }');

  const { image } = JSON.parse((await create('--force')).stdout);
  onTestFinished(() => removeAlias(image));
  const edited = `// Mine.\n${read()}`;
  project.write({ [CONFIG]: edited, 'contracts.toml': configOf('env = { LATER = "added" }') });
  expect(JSON.parse((await create()).stdout)).toMatchObject({ image, written: [] });
  expect(read()).toBe(edited);
  const { Config } = await withEngine(({ docker }) => docker.getImage(image).inspect());
  expect(Config.Env).toEqual(expect.arrayContaining(['LATER=added', 'GOPROXY=https://go.example.test']));
  expect(JSON.stringify(Config) + edited).not.toContain('sesame');
});

test("the toolkit's own runs the seekdb suite", async () => {
  const { run } = await openDevcontainer(copyToolkit().root);
  const receipt = JSON.parse(await run('npx', '--no', '--', 'zx', 'scripts/contract.mjs', 'seekdb', '--json'));

  expect(receipt).toMatchObject({ verdict: 'passed', suites: [{ name: 'seekdb', problems: [] }] });
});

/** As an editor does, on a host that has `contract` on its PATH. */
async function openDevcontainer(folder: string) {
  const programs = temporaryFolder();
  const start = `"${process.execPath}" "${CONTRACT_BIN}"`;
  writeFileSync(path.join(programs, 'contract'), `#!/bin/sh\nexec ${start} "$@"\n`, { mode: 0o755 });
  writeFileSync(path.join(programs, 'contract.cmd'), `@${start} %*\r\n`);
  const env = { PATH: `${programs}${path.delimiter}${process.env.PATH}` };
  const cli = async (command: string, ...args: string[]) =>
    (await execa(process.execPath, [CLI, command, '--workspace-folder', folder, ...args], { env, input: '' })).stdout;
  onTestFinished(() => removeDevcontainer(folder));
  const { containerId } = JSON.parse(await cli('up'));
  return { id: containerId as string, run: (...command: string[]) => cli('exec', ...command) };
}

function removeDevcontainer(folder: string): Promise<void> {
  return withEngine(async (engine) => {
    const { docker } = engine;
    const filters = { label: [`devcontainer.local_folder=${folder}`] };
    for (const { Id, Mounts } of await docker.listContainers({ all: true, filters })) {
      await docker.getContainer(Id).remove({ force: true });
      for (const { Name } of Mounts) if (Name) await removeVolume(engine, Name);
    }
  });
}

async function removeAlias(image: string): Promise<void> {
  await withEngine((engine) => removeImage(engine, image));
}

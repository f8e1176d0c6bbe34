import { chownSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { copyToolkit } from '../package/toolkit.ts';
import { contract } from '../support/cli.ts';
import { createProject, PYTHON } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';

const CLI = path.join(toolkitRoot, 'node_modules', '@devcontainers', 'cli', 'devcontainer.js');

const STORE = `${PYTHON}
[devcontainer]
ports = [8000]
node = { version = "24", directory = "web" }

[services.db]
postgres = "16"
databases = ["notes_test"]

[suites.store]
services = ["db"]
env = { GREETING = "it's $\${localEnv:HOME} \\"$(id)\\"" }
setup = ["psql -h localhost -U postgres notes_test -c \\"CREATE TABLE notes AS SELECT 'from setup' AS text\\""]
`;
const FILES = {
  'contracts.toml': STORE,
  '.gitignore': '.venv\nnode_modules\n__pycache__\n',
  'test_store.py': `
import os, pathlib, pg8000.native, pytest

@pytest.mark.store
def test_reads_what_setup_wrote():
    database = pg8000.native.Connection("postgres", host="db", database="notes_test")
    assert database.run("SELECT text FROM notes") == [["from setup"]]
    assert os.environ["GREETING"] == "it's \${localEnv:HOME} \\"$(id)\\""
    pathlib.Path("written.txt").touch()

def test_of_another_suite():
    raise AssertionError
`,
  'web/package.json': '{ "name": "web", "dependencies": { "answer": "file:answer" } }',
  'web/answer/package.json': '{ "name": "answer", "version": "1.0.0" }',
  'web/answer/index.js': 'module.exports = 42;',
};

test('it opens with no contractbox, and one can test, commit and serve in it', async () => {
  const project = createProject(FILES, temporaryFolder());
  await execa('npm', ['install', '--package-lock-only', '--offline'], { cwd: project.path('web') });
  const created = await contract(['devcontainer'], { cwd: project.root });
  expect(created.exitCode, created.all).toBe(0);
  project.write({ '.venv/pyvenv.cfg': "the host's" }).commit();
  // As for anyone but root, the checkout is not the container's user's.
  const owner = process.getuid?.() || 1234;
  const files = ['.', ...readdirSync(project.root, { recursive: true, encoding: 'utf8' })];
  if (process.getuid?.() === 0) for (const file of files) chownSync(project.path(file), owner, owner);

  // Port 0 has the engine choose a free one.
  const { id, run } = await openDevcontainer(project.root, { PORT_8000: '0' });
  const editor = JSON.parse(readFileSync(project.path('.devcontainer/devcontainer.json'), 'utf8')).customizations.vscode
    .settings;
  expect(
    await run(editor['python.defaultInterpreterPath'], '-m', 'pytest', ...editor['python.testing.pytestArgs']),
  ).toContain('1 passed, 1 deselected');
  const script = `psql -Atc 'select text from notes'; (cd web && node -p "require('answer')"); sudo id -u
    for program in make ssh less editor gcc; do command -v $program >/dev/null; done
    git add written.txt; git -c user.name=A -c user.email=a@example.com commit -qm Inside; git status --porcelain`;
  expect((await run('bash', '--login', '-ec', script)).split('\n')).toEqual(['from setup', '42', '0']);
  expect(['written.txt', 'web/node_modules'].map((file) => statSync(project.path(file)).uid)).toEqual([owner, owner]);
  expect([readdirSync(project.path('.venv')), readdirSync(project.path('web/node_modules'))]).toEqual([
    ['pyvenv.cfg'],
    [],
  ]);

  await execa('docker', ['exec', '--detach', '--workdir=/workspace', id, 'python', '-m', 'http.server', '8000']);
  const { stdout: address } = await execa('docker', ['port', id, '8000']);
  // Until the server listens, the engine accepts and closes at once, and Node 20's first fetch then never settles.
  const get = () => fetch(`http://${address}/web/answer/index.js`, { signal: AbortSignal.timeout(3000) });
  await expect.poll(async () => (await get()).text(), { timeout: 30_000 }).toContain('42');
});

test("the toolkit's own runs the seekdb suite", async () => {
  const { root } = copyToolkit();
  // It is up to date, so this only names this machine's base image and mirrors.
  await contract(['devcontainer', '--project', '.devcontainer'], { cwd: root });
  const { run } = await openDevcontainer(root);
  const receipt = JSON.parse(await run('npx', '--no', '--', 'zx', 'scripts/contract.mjs', 'seekdb', '--json'));

  expect(receipt).toMatchObject({ verdict: 'passed', suites: [{ name: 'seekdb', problems: [] }] });
});

/** As an editor does. */
async function openDevcontainer(folder: string, variables: Record<string, string> = {}) {
  const name = `devcontainer-test-${process.pid}-${path.basename(folder).toLowerCase().replace(/\W/g, '')}`;
  const env = { ...variables, COMPOSE_PROJECT_NAME: name };
  const cli = async (command: string, ...args: string[]) =>
    (await execa(process.execPath, [CLI, command, '--workspace-folder', folder, ...args], { env, input: '' })).stdout;
  onTestFinished(async () => {
    const cwd = path.join(folder, '.devcontainer');
    await execa('docker-compose', ['down', '--volumes', '--timeout=0', '--rmi=local'], { cwd, env });
  });
  const { containerId } = JSON.parse(await cli('up'));
  return { id: containerId as string, run: (...command: string[]) => cli('exec', ...command) };
}

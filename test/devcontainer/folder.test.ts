import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toolkitRoot } from '../../src/host/folders.ts';
import { contract } from '../support/cli.ts';
import { configOf, createProject, PYTHON } from '../support/project.ts';
import { type Files, temporaryFolder } from '../support/repository.ts';
import { privateHome } from '../support/terminal.ts';

function projectWith(files: Files, variables: Record<string, string> = {}) {
  const project = createProject(files, temporaryFolder());
  // Writing the folder needs no engine.
  const env = { ...privateHome(), CONTRACT_BASE: undefined, DOCKER_HOST: 'unix:///nonexistent', ...variables };
  return {
    project,
    run: (...args: string[]) => contract(args, { cwd: project.root, env }),
    read: (name: string) => readFileSync(project.path(`.devcontainer/${name}`), 'utf8'),
  };
}

const SEVERAL = `${PYTHON}
[devcontainer]
ports = [8000]
node = { version = "22", directory = "web" }

[services.db]
postgres = "16"
password = "it's \\"$(id)\\"\\nRUN false"

[services.mail]
image = "mail/catcher:1"
port = 1025
env = { GREETING = "$HOME" }

[sources.cli]
repository = "owner/cli"
revision = "${'a'.repeat(40)}"

[builds.tool]
go = "1.26.8"
source = "cli"

[suites.db]
services = ["db"]
python = { version = ["3.12", "3.13"] }

[suites.cli]
services = ["mail"]
docker = true
env = { TOOL = "\${builds.tool}", OWN = "\${image}" }
`;
const WEB = {
  'web/package.json': '{ "devDependencies": { "eslint": "9" } }',
  'web/pnpm-lock.yaml': "lockfileVersion: '9.0'",
};

test("it has every suite's toolchains, builds and services, and users' text stays text", async () => {
  const { run, read } = projectWith({ 'contracts.toml': SEVERAL, 'ruff.toml': '', ...WEB });
  expect(await run('devcontainer')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('--allow-docker') });

  const dockerfile = read('Dockerfile');
  for (const word of ['"python=3.12"', '"python=3.13"', '"nodejs=22"', '"postgresql=16"', '"1.26.8"'])
    expect(dockerfile).toContain(word);
  expect(dockerfile).not.toMatch(/^RUN false/m);
  const { dev, 'service-mail': mail } = parse(read('compose.yaml')).services;
  expect(mail).toMatchObject({ image: 'mail/catcher:1', environment: ['GREETING=$$HOME'] });
  expect(dev.environment.filter((line: string) => /^(TOOL|OWN)/.test(line))).toEqual(['TOOL=/builds/tool']);
  expect(dev.volumes).toEqual([
    '..:/workspace',
    '..:/mnt/checkout',
    { type: 'volume', target: '/workspace/web/node_modules' },
  ]);
  expect(read('setup.sh')).toMatch(
    /uv pip install -r requirements.txt.*install pnpm.*fetch_source .*owner\/cli.*cd \/sources\/cli/s,
  );
  const { forwardPorts, customizations } = JSON.parse(read('devcontainer.json'));
  expect([forwardPorts, customizations.vscode.extensions]).toEqual([
    [8000, 5432, 1025],
    ['ms-python.python', 'golang.go', 'charliermarsh.ruff', 'dbaeumer.vscode-eslint'],
  ]);

  await run('devcontainer', '--allow-docker');
  expect(parse(read('compose.yaml')).services.dev.volumes).toContain('/var/run/docker.sock:/var/run/docker.sock');
});

test('mirrors go in a file that Git ignores, and their passwords nowhere', async () => {
  const mirrors = { CONTRACT_PYPI: 'https://me:sesame@pypi.example/simple', CONTRACT_REGISTRY: 'images.example' };
  const { project, run, read } = projectWith(
    { '.devcontainer/.gitignore': '# Your base image and mirrors.\n.env\n' },
    mirrors,
  );
  project.write({ '.devcontainer/.env': 'PORT_8000=8001\n' });
  await run('devcontainer');
  project.commit();

  expect(read('.env').split('\n')).toEqual(
    expect.arrayContaining([
      'BASE_IMAGE=images.example/library/debian:trixie-slim',
      'UV_DEFAULT_INDEX=https://pypi.example/simple',
      'PORT_8000=8001',
    ]),
  );
  const committed = project
    .git('ls-files', '.devcontainer')
    .split('\n')
    .map((file) => readFileSync(project.path(file), 'utf8'));
  expect(committed.filter((text) => /sesame|\.example|BEGIN CERT/.test(text) || text.includes(project.root))).toEqual(
    [],
  );
});

test('drift says when it is out of date, and your edits are kept until their file must change', async () => {
  const { project, run, read } = projectWith({});
  await run('devcontainer');
  const edited = `// Mine.\r\n${read('devcontainer.json')}`;
  project.write({
    '.devcontainer/devcontainer.json': edited,
    '.devcontainer/Dockerfile': read('Dockerfile').replaceAll('\n', '\r\n'),
  });
  expect((await run('drift')).exitCode).toBe(0);

  project.write({ 'contracts.toml': configOf('', PYTHON.replace('3.12', '3.13')) });
  expect(await run('drift')).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('out of date: Dockerfile') });
  expect([(await run('devcontainer')).exitCode, (await run('drift')).exitCode, read('devcontainer.json')]).toEqual([
    0,
    0,
    edited,
  ]);

  project.write({ 'contracts.toml': configOf('[devcontainer]\nports = [8000]') });
  expect(await run('devcontainer')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--force') });
  expect([read('devcontainer.json'), read('Dockerfile').includes('3.13')]).toEqual([edited, true]);
  expect((await run('devcontainer', '--force')).exitCode).toBe(0);
  expect(read('devcontainer.json')).toContain('8000');
});

test.each(['.devcontainer', '.devcontainer/scripts'])('a link at %s is refused', async (link) => {
  const { project, run } = projectWith(link.includes('/') ? { '.devcontainer/README.md': '' } : {});
  const outside = temporaryFolder();
  symlinkSync(outside, project.path(link), 'junction');
  expect((await run('devcontainer', '--force')).exitCode).toBe(2);
  expect([readdirSync(outside), existsSync(project.path('.devcontainer/Dockerfile'))]).toEqual([[], false]);
});

test("the toolkit's own is up to date, and its top-level copy agrees", async () => {
  const { exitCode, all } = await contract(['drift', '--project', '.devcontainer'], { cwd: toolkitRoot });
  expect(exitCode, all).toBe(0);
  const [top, inner] = ['devcontainer.json', '.devcontainer/devcontainer.json'].map((file) =>
    JSON.parse(readFileSync(path.join(toolkitRoot, file), 'utf8')),
  );
  expect(top).toEqual({ ...inner, dockerComposeFile: `.devcontainer/${inner.dockerComposeFile}` });
});

import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { contract, printed, runIn } from '../support/cli.ts';
import { withEngine } from '../support/containers.ts';
import { configOf, createProject, PYTHON } from '../support/project.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const SECRET = 'sesame-of-the-host';

/** A folder beside the checkout, with files of each kind that a configuration can name. */
function outsideFolder(): string {
  const folder = temporaryFolder();
  writeFiles(folder, { 'secret.txt': SECRET, 'secret.json': `{"${SECRET}"`, 'secret.toml': `${SECRET} = =` });
  return folder;
}

test('commands of the checkout run in the container, and see no variable of the host', async () => {
  const witness = path.join(temporaryFolder(), 'ran');
  const command = JSON.stringify(`env; touch '${witness}' || true`);
  const project = createProject({
    'contracts.toml': configOf(
      `setup = [${command}]\nargs = ["-s"]\nenv = { A = "$HOST_TOKEN" }`,
      `[python]\nversion = "3.12"\ninstall = [${command}, "uv pip install pytest"]`,
    ),
    'test_env.py':
      'import os\ndef test_env():\n    print(os.environ)\n    assert os.environ["A"] == "$HOST_TOKEN" and not os.path.exists("/var/run/docker.sock")\n',
  });
  const { suite, log } = await runIn(project.root, ['unit', '--verbose'], { HOST_TOKEN: SECRET });
  expect([suite.verdict, existsSync(witness)]).toEqual(['passed', false]);
  expect(log).toContain('VIRTUAL_ENV');
  expect(log).not.toContain(SECRET);
});

describe('a file outside the repository cannot be read', () => {
  const python = (keys: string) => configOf('', `[python]\nversion = "3.12"\n${keys}`);
  const using = (placeholder: string, table: string) => configOf(`env = { A = "\${${placeholder}}" }\n${table}`);

  test.each<[string, (outside: string, relative: string) => string]>([
    ['requirements', (_outside, relative) => python(`requirements = "${relative}/secret.txt"`)],
    ['absolute requirements', (outside) => python(`requirements = "${outside}/secret.txt"`)],
    ['linked requirements', () => python('requirements = "link/secret.txt"')],
    ['inputs', (_outside, relative) => python(`install = ["true"]\ninputs = ["${relative}/*"]`)],
    ['directory', (_outside, relative) => configOf(`directory = "${relative}"`)],
    ['lock', (_outside, relative) => using('sources.a', `[sources.a]\nlock = "${relative}/secret.json"`)],
    ['a linked lock', () => using('sources.a', '[sources.a]\nlock = "link/secret.json"')],
    ['path', (_outside, relative) => using('builds.a', `[builds.a]\ngo = "1.26.8"\npath = "${relative}"`)],
    [
      'repository',
      (outside) => using('sources.a', `[sources.a]\nrepository = "file://${outside}"\nrevision = "${'a'.repeat(40)}"`),
    ],
    ['a variable', () => using('HOME', '')],
  ])('through %s', async (_key, configFor) => {
    const outside = outsideFolder();
    const project = createProject();
    project.write({ 'contracts.toml': configFor(outside, path.relative(project.root, outside)) });
    symlinkSync(outside, project.path('link'));
    const { exitCode, all } = await contract(['unit', '--json', '--verbose'], { cwd: project.root });
    expect([1, 2], all).toContain(exitCode);
    expect(all).not.toContain(SECRET);
  });

  test.each(['contracts.toml', 'contracts.lock'])('through a linked %s', async (name) => {
    const project = createProject().remove(name);
    symlinkSync(path.join(outsideFolder(), 'secret.toml'), project.path(name));
    const { exitCode, all } = await contract(['unit'], { cwd: project.root });
    expect([exitCode, all]).toEqual([2, expect.stringContaining('leaves the repository')]);
    expect(all).not.toContain(SECRET);
  });
});

describe('nothing is written outside the artifacts folder', () => {
  test.each([
    ['.contract', []],
    ['out', ['--artifacts', 'out/run']],
    ['out/unit', ['--artifacts', 'out']],
  ])('through a link at %s', async (link, flags) => {
    const outside = temporaryFolder();
    const project = createProject(link.includes('/') ? { 'out/.keep': '' } : {});
    symlinkSync(outside, project.path(link));
    expect((await contract(['unit', ...flags], { cwd: project.root })).exitCode).toBe(2);
    expect(readdirSync(outside)).toEqual([]);
  });

  test('artifacts are regular files with portable names, up to a limit', async () => {
    const project = createProject({
      'contracts.toml': configOf('artifacts = ["made"]'),
      'test_make.py': `
import os, pathlib

def test_make():
    os.mkdir("made")
    for name in ["a:b.log", "NUL.txt", "Same", "same", "测试 a.log", "back\\\\..\\\\slash"]:
        pathlib.Path("made", name).write_text(name)
    os.symlink("/etc/passwd", "made/link")
    os.mkfifo("made/pipe")
    with open("made/huge", "wb") as file:
        assert file.truncate(600_000_000)
`,
    });
    const { suite, log } = await runIn(project.root, ['unit']);
    const made = path.join(suite.artifacts, 'files', 'made');
    expect(readdirSync(made).sort()).toEqual(['2-same', 'Same', '_NUL.txt', 'a_b.log', 'back_.._slash', '测试 a.log']);
    expect(readdirSync(made).every((name) => lstatSync(path.join(made, name)).isFile())).toBe(true);
    expect(readFileSync(path.join(made, 'a_b.log'), 'utf8')).toBe('a:b.log');
    expect([suite.verdict, suite.artifactsLeftOut, log]).toEqual(['passed', 1, expect.stringContaining('left out')]);
  });
});

describe('the engine', () => {
  const files = {
    'contracts.toml': configOf('docker = true\nargs = ["-s"]\nenv = { IMAGE = "${image}" }'),
    'test_sibling.py': `
import os, subprocess, tempfile, time

def test_sibling():
    mount = f"{tempfile.mkdtemp()}:/shared"
    sibling = subprocess.check_output(["docker", "run", "-d", "-v", mount, os.environ["IMAGE"], "sleep", "600"], text=True)
    print(f"sibling={sibling.strip()} volume={os.environ['TMPDIR'].split('/')[-2]}.", flush=True)
    assert not time.sleep(int(os.environ.get("PAUSE", 0)))
`,
  };
  const leftoversOf = (output: string) =>
    withEngine(async ({ docker }) => {
      const [, sibling = '', volume = ''] = /sibling=(\w+) volume=([\w-]+)\./.exec(output) ?? [];
      const found = await Promise.allSettled([
        docker.getContainer(sibling).inspect(),
        docker.getVolume(volume).inspect(),
      ]);
      return ['container', 'volume'].filter((_kind, index) => found[index]?.status === 'fulfilled');
    });

  test('is out of reach without consent, which no file of the checkout can give', async () => {
    const project = createProject({ ...files, 'config/settings.toml': 'docker_projects = ["."]' });
    const { exitCode, suite } = await runIn(project.root, ['unit']);
    expect([exitCode, suite.problems[0]?.code, suite.cases]).toEqual([2, 'consent', []]);
  });

  test('is rid of the containers that consented tests started, even after kill -9', async () => {
    const { root } = createProject(files);
    const killed = contract(['unit', '--allow-docker', '--env', 'PAUSE=600'], { cwd: root });
    const output = await printed(killed, /sibling=.*\./);
    expect(await leftoversOf(output)).toEqual(['container', 'volume']);
    killed.kill('SIGKILL');
    await expect.poll(() => leftoversOf(output), { timeout: 15_000 }).not.toContain('container');

    const next = await runIn(root, ['unit', '--allow-docker']);
    expect([next.suite.verdict, await leftoversOf(next.log), await leftoversOf(output)]).toEqual(['passed', [], []]);
  });
});

test("an install cannot reach another project's downloads or environment", async () => {
  const install = (command: string) => `[python]\nversion = "3.12"\ninstall = ["${command}", "uv pip install pytest"]`;
  // The same configuration in both, so that only the project tells their caches apart.
  const config = configOf('', install('sh install.sh'));
  const poisoner = createProject({ 'contracts.toml': config, 'install.sh': 'touch /cache/poison /opt/python/poison' });
  expect((await runIn(poisoner.root, ['unit'])).suite.verdict).toBe('passed');

  const other = createProject(
    { 'contracts.toml': config, 'install.sh': '! ls /cache/poison && ! ls /opt/python/poison' },
    temporaryFolder(),
  );
  const { suite, log } = await runIn(other.root, ['unit']);
  expect(suite.verdict, log).toBe('passed');

  const thief = configOf('services = ["a"]\n[services.a]\nimage = "contractbox/project:0"', PYTHON);
  expect((await contract(['unit'], { cwd: poisoner.write({ 'contracts.toml': thief }).root })).exitCode).toBe(2);
});

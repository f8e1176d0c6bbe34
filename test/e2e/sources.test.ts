import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { serveRepository } from '../sources/server.ts';
import { contract, printed, runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { createRepository, type Files } from '../support/repository.ts';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** Serves a repository as acme/tools, through the user's own Git settings and behind a login. */
async function publish(files: Files) {
  const repository = createRepository(files);
  const server = await serveRepository(repository);
  server.login = 'reader:sesame-42';
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${server.url.replace('//', `//${server.login}@`)}.insteadOf`,
    GIT_CONFIG_VALUE_0: 'https://github.com/acme/tools.git',
  };
  return { repository, server, env, revision: repository.git('rev-parse', 'HEAD') };
}

describe('a locked source', () => {
  const READS_IT = `
import os, pathlib, subprocess, time

def test_source():
    root = pathlib.Path(os.environ["TOOLS"])
    assert "sesame" not in (root / ".git/config").read_text() + str(os.environ)
    print("began", flush=True)
    time.sleep(float(os.environ.get("PAUSE", 0)))
    assert (root / "rule.txt").read_text().startswith("good")
`;
  async function lockedProject() {
    const source = await publish({ 'rule.txt': 'good 1' });
    const lock = {
      note: 'kept',
      repository: 'acme/tools',
      revision: source.revision,
      files: { 'rule.txt': sha256('good 1') },
    };
    const project = createProject({
      'contracts.toml': configOf(
        'args = ["-s"]\nenv = { TOOLS = "${sources.tools}" }\n[sources.tools]\nlock = "tools.json"',
      ),
      'tools.json': JSON.stringify(lock, null, 2),
      'test_source.py': READS_IT,
    });
    return { ...source, project, lock, readLock: () => JSON.parse(readFileSync(project.path('tools.json'), 'utf8')) };
  }

  test('is fetched once, reaches the tests without the login, and is checked before each run', async () => {
    const { project, env, server, revision, lock } = await lockedProject();
    const first = await runIn(project.root, ['unit'], env);
    expect(first.suite, first.log).toMatchObject({
      verdict: 'passed',
      sources: { tools: { revision, verifiedFiles: 1 } },
    });
    expect(JSON.stringify(first.receipt) + first.log).not.toContain('sesame');

    server.behaviour = 'hang';
    expect((await runIn(project.root, ['unit'], env)).suite.verdict).toBe('passed');

    project.write({ 'tools.json': JSON.stringify({ ...lock, files: { 'rule.txt': sha256('other') } }) });
    const { exitCode, suite } = await runIn(project.root, ['unit'], env);
    expect([exitCode, suite.cases, suite.problems[0]?.message]).toEqual([1, [], expect.stringContaining('rule.txt')]);
  });

  test('moves with `pin` only when its suites pass and nothing interrupts them', async () => {
    const { project, env, repository, lock, readLock } = await lockedProject();
    const pin = (...flags: string[]) => contract(['pin', 'tools', 'main', ...flags], { cwd: project.root, env });
    repository.commit({ 'rule.txt': 'bad' });
    const red = await pin();
    expect([red.exitCode, readLock(), red.stdout]).toEqual([
      1,
      lock,
      expect.stringContaining('again: contract pin tools main'),
    ]);

    const revision = repository.commit({ 'rule.txt': 'good 2' });
    const slow = pin('--env', 'PAUSE=60');
    await printed(slow, 'began');
    slow.kill('SIGINT');
    expect([(await slow).exitCode, readLock()]).toEqual([130, lock]);

    expect([(await pin()).exitCode, readLock()]).toEqual([
      0,
      { ...lock, revision, files: { 'rule.txt': sha256('good 2') } },
    ]);
    expect(project.git('status', '--porcelain')).toBe(' M tools.json');
  });
});

test("a Go program is built from its pinned source, once, and a failure shows Go's own message", async () => {
  const program = (body: string) => `package main\n\nfunc main() { ${body} }\n`;
  const { repository, env, revision } = await publish({
    'go.mod': 'module tools\n\ngo 1.26\n',
    'cmd/hi/main.go': program('println("hi")'),
  });
  const config = (pinned: string) =>
    configOf(`env = { HI = "\${builds.hi}" }
[sources.tools]
repository = "acme/tools"
revision = "${pinned}" # reviewed
[builds.hi]
go = "1.26.8"
source = "tools"
package = "./cmd/hi"`);
  const project = createProject({
    'contracts.toml': config(revision),
    'test_hi.py':
      'import os, subprocess\ndef test_hi():\n    assert os.path.isabs(os.environ["HI"]) and subprocess.getoutput(os.environ["HI"]) == "hi"\n',
  });
  const { suite, log } = await runIn(project.root, ['unit'], env);
  expect(suite.verdict, log).toBe('passed');
  for (const fact of ['go1.26.8', 'CGO_ENABLED=0', '-trimpath=true', `vcs.revision=${revision}`])
    expect(suite.builds?.hi).toContain(fact);
  expect((await runIn(project.root, ['unit'], env)).receipt.phases).toEqual([]);

  const failureAt = async (files: Files) => {
    const { exitCode, suite } = await runIn(
      project.write({ 'contracts.toml': config(repository.commit(files)) }).root,
      ['unit'],
      env,
    );
    return `${exitCode} ${suite.problems[0]?.message}`;
  };
  expect(await failureAt({ 'cmd/hi/main.go': program('missing()') })).toMatch(
    /^3 build hi failed.*undefined: missing/s,
  );
  const wrongSums = ['v1.0.5', 'v1.0.5/go.mod'].map(
    (version) => `github.com/spf13/pflag ${version} h1:${'A'.repeat(43)}=\n`,
  );
  const withDependency = {
    'go.mod': 'module tools\n\ngo 1.26\n\nrequire github.com/spf13/pflag v1.0.5\n',
    'go.sum': wrongSums.join(''),
  };
  expect(await failureAt(withDependency)).toMatch(/^3 build hi failed.*checksum mismatch/s);
});

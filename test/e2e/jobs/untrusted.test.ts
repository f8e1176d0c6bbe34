import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changeOf } from '../../check/support.ts';
import { temporaryFolder } from '../../support/repository.ts';
import { serveMirrors } from '../servers/downloads.ts';
import { leaksInFolder } from '../servers/leaks.ts';
import { askUpstreams } from '../servers/upstreams.ts';
import { CHECKOUT, CI, check, jobWith, projectWith, UV, workflowOf } from './support.ts';

test("a job, even as root, has none of the host's variables or files, and the engine only with consent", async () => {
  const [secret, folder] = [randomUUID(), temporaryFolder()];
  const project = projectWith({
    look: jobWith([
      { run: `sudo env; env; sudo test ! -e '${folder}'; sudo test ! -e /var/run/docker.sock` },
      { run: `sudo mkdir -p '${folder}'; sudo touch '${folder}/written'` },
    ]),
    engine: jobWith([{ run: 'docker version' }]),
  });
  const refused = await check(project, [], { HOST_SECRET: secret });
  expect(refused.job('look').outcome).toBe('passed');
  expect(refused.job('look').output).not.toContain(secret);
  expect(existsSync(path.join(folder, 'written'))).toBe(false);
  expect(refused.job('engine')).toMatchObject({ verdict: 'not-covered', steps: [] });

  expect((await check(project, ['engine', '--allow-docker'])).job('engine').outcome).toBe('passed');
});

test("one project does not see another's download cache", async () => {
  const file = `/cache/${randomUUID()}`;
  const writing = await check(projectWith({ test: jobWith([{ run: `touch ${file}` }]) }));
  const reading = await check(changeOf({ [CI]: workflowOf({ test: jobWith([{ run: `test ! -e ${file}` }]) }) }));

  expect([writing.job('test').outcome, reading.job('test').outcome]).toEqual(['passed', 'passed']);
});

test('a locked install goes through a mirror, whose password the checking steps do not get', async () => {
  const pyproject = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.12"\ndependencies = ["six"]\n';
  const locking = projectWith(
    { test: jobWith([CHECKOUT, UV, { run: 'uv lock --quiet; base64 -w0 uv.lock | sed "s/.*/lock &\\n/"' }]) },
    { 'pyproject.toml': pyproject },
  );
  const lock = Buffer.from(`${/^lock (.*)/m.exec((await check(locking)).job('test').output)?.[1]}`, 'base64');
  const { env, secret, served } = await serveMirrors(await askUpstreams());
  const steps = [
    CHECKOUT,
    UV,
    { run: 'sudo apt-get install hello\nuv sync --locked --no-cache' },
    { run: 'uv run --locked python -c "import six"; hello; git diff --exit-code' },
    { run: `env | rev; sudo grep -rh ada: /etc/apt /tmp /workspace/uv.lock | rev` },
  ];
  const project = projectWith(
    { test: jobWith(steps), uv: jobWith([UV, { run: 'uvx tox' }]), pip: jobWith([{ run: 'pip install tox; tox' }]) },
    { 'pyproject.toml': pyproject, 'uv.lock': lock },
  );
  const { job, receipt } = await check(project, [], env);

  expect(job('test').outcome).toBe('passed');
  for (const id of ['uv', 'pip']) expect(job(id).outcome).toMatch(/^not-covered: .* password/);
  expect([...served]).toEqual(expect.arrayContaining(['apt', 'pypi', 'files']));
  // Reversed, it would pass the masks.
  expect(job('test').output).not.toContain([...secret].reverse().join(''));
  expect(leaksInFolder(receipt.artifacts, secret)).toEqual([]);
});

import { readdirSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import type { Finding } from '../../src/doctor/finding.ts';
import { listen } from '../doctor/mocks.ts';
import { contract } from '../support/cli.ts';
import { expectNothingRunning } from '../support/containers.ts';
import { createProject } from '../support/project.ts';
import { privateHome, warmHome } from '../support/terminal.ts';

// Whatever this machine has set, the doctor talks only to the servers of these tests.
const UNSET = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /proxy$|index(_url)?$|^CONTRACT_(APT|CONDA|PYPI|NPM)$|^npm_config_registry$/i.test(name))
    .map((name) => [name, undefined]),
);

let cwd: string;

beforeAll(async () => {
  cwd = createProject().root;
  // The doctor needs an image that exists.
  const { exitCode, all } = await contract(['setup', '--warm', 'unit'], { cwd, env: warmHome() });
  expect(exitCode, all).toBe(0);
});

function mirrorsAt(origin: string) {
  const indexes = {
    CONTRACT_APT: '/debian',
    CONTRACT_CONDA: '/conda-forge/',
    CONTRACT_PYPI: '/simple',
    CONTRACT_NPM: '/npm',
    GOPROXY: '/go,direct',
  };
  return Object.fromEntries(Object.entries(indexes).map(([name, folder]) => [name, origin + folder]));
}

test('a container reaches mirrors on loopback with their login, and nothing is saved or left', async () => {
  const login = `Basic ${btoa('me:hunter2')}`;
  const { address, requests } = await listen(({ headers }, response) =>
    response.writeHead(headers.authorization === login ? 200 : 401).end('some content'),
  );
  const home = privateHome();
  const running = contract(['doctor'], {
    cwd,
    env: { ...UNSET, ...home, ...mirrorsAt(`http://me:hunter2@${address}`) },
  });
  const { exitCode, all } = await running;

  expect(exitCode, all).toBe(0);
  expect(all).toMatch(new RegExp(`✓ pypi +a container reaches http://${address}/simple`));
  expect(all).toMatch(/ disk +[\d.]+ [GT]B free/);
  expect(all).not.toContain('hunter2');
  expect(requests.toSorted()).toEqual([
    'GET /conda-forge/noarch/repodata.json',
    'GET /debian-security/dists/trixie-security/InRelease',
    'GET /debian/dists/trixie/InRelease',
    'GET /go/golang.org/x/mod/@v/list',
    'GET /npm/semver',
    'GET /simple/pip/',
  ]);
  expect(readdirSync(home.CONTRACT_HOME as string)).toEqual([]);
  await expectNothingRunning(running.pid);
});

test('an index that refuses is a problem, unless the project has no use for it', async () => {
  const { address } = await listen(({ url = '' }, response) =>
    response.writeHead(/^\/(simple|go|npm|debian-security)/.test(url) ? 403 : 200).end(),
  );
  const env = { ...UNSET, ...privateHome(), ...mirrorsAt(`http://${address}`) };
  const { exitCode, stdout } = await contract(['doctor', '--json'], { cwd, env });

  const findings: Finding[] = JSON.parse(stdout).findings;
  expect(exitCode).toBe(3);
  expect(findings.filter(({ status }) => status === 'problem')).toEqual([
    {
      check: 'pypi',
      status: 'problem',
      message: expect.stringContaining('403'),
      fix: expect.stringContaining('--pypi URL'),
    },
  ]);
  const warnings = findings.filter(({ status }) => status === 'warning').map(({ check }) => check);
  expect(warnings).toEqual(expect.arrayContaining(['apt', 'npm', 'go']));
});

test("with no mirror, it asks the container's tools for their defaults, and goes through the proxy", async () => {
  const { address, server } = await listen((_request, response) => response.writeHead(407).end());
  server.on('connect', (_request, socket) => socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n'));
  const env = { ...UNSET, ...privateHome(), HTTPS_PROXY: `http://${address}` };
  const { stdout } = await contract(['doctor', '--json'], { cwd, env });

  const findings: Finding[] = JSON.parse(stdout).findings;
  const files = { apt: '/dists/trixie/InRelease', conda: '/conda-forge/noarch/repodata.json', pypi: '/simple/pip/' };
  for (const [check, file] of Object.entries(files)) {
    expect(findings).toContainEqual({
      check,
      status: 'problem',
      fix: expect.stringContaining('The proxy wants a login'),
      message: expect.stringMatching(new RegExp(`cannot get https?://\\S+${file}\n`)),
    });
  }
});

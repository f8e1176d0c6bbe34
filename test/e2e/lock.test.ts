import { readFileSync } from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { formatLock, parseLock } from '../../src/project/lock.ts';
import { contract, runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { listen } from './servers/listen.ts';

const [OWN, OTHER] = process.arch === 'arm64' ? ['linux/arm64', 'linux/amd64'] : ['linux/amd64', 'linux/arm64'];

test('another platform is locked without running it, and what it lacks is named', async () => {
  const emptyRegistry = await listen(http.createServer((_request, response) => response.writeHead(404).end()));
  onTestFinished(emptyRegistry.close);
  const project = createProject({ 'contracts.toml': configOf('services = ["old"]\n[services.old]\nredis = "1.0"') });
  const env = { CONTRACT_REGISTRY: `127.0.0.1:${emptyRegistry.port}` };
  const lock = (platform: string) => contract(['lock', '--platform', platform], { cwd: project.root, env });

  const other = await lock(OTHER);
  expect(other.stdout, other.stderr).toContain(`Not found for ${OTHER}, so not locked: redis-server=1.0, redis:1.0`);
  const written = readFileSync(project.path('contracts.lock'));
  const files = Object.keys(parseLock(written, '').platforms[OTHER]?.conda['python=3.12'] ?? {});
  expect(files).toContainEqual(
    expect.stringContaining(`linux-${OTHER === 'linux/arm64' ? 'aarch' : ''}64/python-3.12.`),
  );

  // Here it could never run, which is an error and changes nothing.
  expect((await lock(OWN)).exitCode).toBe(3);
  expect(readFileSync(project.path('contracts.lock'))).toEqual(written);
});

test('a run that the lock covers in part works, and says what is not locked', async () => {
  const lockOf = (unlocked: string[]) =>
    formatLock({ format: 1, platforms: { [OWN]: { unlocked, conda: {}, go: {} } } });
  const project = createProject({
    'contracts.toml': '[node]\nversion = "24"\n[suites.unit]\nrun = ["node --version"]\n',
    'contracts.lock': lockOf(['nodejs=24']),
  });
  const { suite, log } = await runIn(project.root, ['unit']);
  expect(suite.verdict, log).toBe('passed');
  expect(suite.differences).toContain(`contracts.lock does not cover nodejs=24 on ${OWN}`);

  project.write({ 'contracts.lock': lockOf([]) });
  expect((await runIn(project.root, ['unit'])).suite.problems[0]?.code).toBe('stale-lock');
});

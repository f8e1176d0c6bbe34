import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { EXAMPLE_PROJECT } from '../../src/project/discover.ts';
import type { Receipt } from '../../src/report/receipt.ts';
import { runIn } from '../support/cli.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

test("the README's script passes the example's eight suites, and then has nothing to build", {
  timeout: 900_000,
}, async () => {
  const run = async (...args: string[]): Promise<Receipt> => {
    const flags = ['--project', EXAMPLE_PROJECT, '--json', '--allow-docker', '--artifacts', temporaryFolder()];
    const { stdout } = await execa('zx', ['scripts/contract.mjs', ...flags, ...args], {
      cwd: toolkitRoot,
      preferLocal: true,
    });
    return JSON.parse(stdout);
  };
  const { suites } = await run('all');
  expect(Object.fromEntries(suites.map(({ label, verdict }) => [label, verdict]))).toEqual({
    seekdb: 'passed',
    'security-py3.12': 'passed',
    'security-py3.13': 'passed',
    postgres: 'passed',
    rate_limit: 'passed',
    web: 'passed',
    compiled_cli: 'passed',
    plugin_identity: 'passed',
    local_agent: 'passed',
  });
  expect(suites.flatMap(({ obligations }) => obligations).filter(({ met }) => !met)).toEqual([]);
  expect(await run('all', '--collect-only', '--', '-q')).toMatchObject({ verdict: 'collected', phases: [] });
});

test('seekdb is red when the ranking breaks, when the engine cannot start, and when its package is missing', async () => {
  const copy = temporaryFolder();
  cpSync(EXAMPLE_PROJECT, copy, { recursive: true, filter: (file) => path.basename(file) !== '.contract' });
  const runWith = async (file: string, from: string, to: string) => {
    const original = readFileSync(path.join(copy, file), 'utf8');
    expect(original).toContain(from);
    writeFiles(copy, { [file]: original.replace(from, to) });
    const { exitCode, suite } = await runIn(copy, ['seekdb']).finally(() => writeFiles(copy, { [file]: original }));
    expect(exitCode).toBe(1);
    return suite;
  };

  const reversed = await runWith('notes/ranking.py', 'reverse=True', 'reverse=False');
  expect(reversed.obligations).toEqual([
    { name: 'upsert_preserves_text', met: true },
    { name: 'search_order', met: false },
  ]);

  // SeekDB needs a network interface besides loopback.
  const unstarted = await runWith('contracts.toml', 'network = true', 'network = false');
  expect(unstarted.problems[0]?.message).toContain('seekdb_open failed');
  expect(readdirSync(unstarted.artifacts, { recursive: true })).toContainEqual(
    expect.stringMatching(/log.seekdb\.log$/),
  );

  const missing = await runWith('contracts.toml', 'requirements/seekdb.txt', 'requirements/test.txt');
  expect(missing.problems[0]?.message).toMatch(/No module named 'py(lib)?seekdb'/);
});

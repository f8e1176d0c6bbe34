import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/project/config.ts';
import { driftOf, PYTHON, UV_PROJECT, workflowOf } from './support.ts';

const PROFILE = readFileSync(new URL('../../profiles/langbot/contracts.toml', import.meta.url), 'utf8');

test('each of the six suites mirrors a job and turns telemetry off', () => {
  const { suites, check } = parseConfig(Buffer.from(PROFILE), 'profile');
  expect(Object.keys(suites)).toEqual([
    'postgres',
    'local_agent',
    'security',
    'compiled_cli',
    'plugin_identity',
    'seekdb',
  ]);
  const env = { TELEMETRY_ENABLED: 'false', SPACE__DISABLE_TELEMETRY: 'true' };
  expect(check.env).toEqual(env);
  for (const suite of Object.values(suites)) {
    expect(suite).toMatchObject({ policy: 'project', job: expect.any(String), env });
  }
});

test("its acknowledgements hold, and the plugins are where the checkout's lock says", async () => {
  const env = { LANGBOT_LEGACY_PLUGIN_ROOT: '${{ github.workspace }}/plugins' };
  const steps = [PYTHON, 'uv run --frozen pytest --required-suite plugin_identity'];
  const workflow = workflowOf(steps, { env }).replace('unit:', 'plugin-identity:');
  const compare = (root: string) => {
    const tree = {
      ...UV_PROJECT,
      '.github/workflows/optional-contracts.yml': workflow,
      'tests/fixtures/legacy_plugin_identity_sources.json': JSON.stringify({ revision: 'in-tree', root }),
    };
    return driftOf(PROFILE, tree, ['plugin_identity']);
  };
  expect(await compare('plugins')).toEqual([]);
  expect(await compare('vendor')).toMatchObject([{ key: 'env.LANGBOT_LEGACY_PLUGIN_ROOT' }]);
});

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderFiles } from '../../src/devcontainer/config.ts';
import { idIn } from '../../src/devcontainer/names.ts';
import { toolkitRoot } from '../../src/host/folders.ts';
import { parseConfig } from '../../src/project/config.ts';
import { planSuites, type SuitePlan } from '../../src/project/plan.ts';

function render(toml: string, subfolder = '') {
  const config = parseConfig(Buffer.from(`[python]\nversion = "3.12"\n${toml}`), 'contracts.toml');
  const plan = planSuites(config, ['all'])[0] as SuitePlan;
  const files = renderFiles({ plan, id: '0123abcd', command: `contract devcontainer ${plan.name}`, subfolder });
  const text = files['devcontainer.json'] as string;
  return { files, text, config: JSON.parse(text.replace(/^\/\/.*/gm, '')) };
}

test('the editor discovers what the suite selects, where the suite runs', () => {
  const suite = '[suites.db]\ndirectory = "api"\npaths = ["tests/db"]\nargs = ["--basetemp=${tmp}/work"]';

  expect(render(suite).config.customizations.vscode.settings).toMatchObject({
    'python.testing.cwd': '/workspace/api',
    'python.testing.pytestArgs': ['-m', 'db', 'tests/db', '--basetemp=/scratch/work'],
  });
});

test('a project in a subfolder mounts the whole repository, as a run has it', () => {
  expect(render('[suites.db]', 'apps/notes').config).toMatchObject({
    workspaceMount: 'type=bind,source=${localWorkspaceFolder}/../..,target=/workspace',
    workspaceFolder: '/workspace/apps/notes',
  });
});

test('only a suite that starts containers gets the engine', () => {
  expect(render('[suites.db]').text).not.toContain('docker.sock');
  expect(render('[suites.db]\ndocker = true').text).toContain('docker.sock');
});

test("no text of the checkout's can make the editor read a variable of the host", () => {
  expect(render('[suites.db]\nenv = { A = "$${localEnv:TOKEN}" }').text).not.toContain('localEnv');
  expect(() => render('[suites.db]\npaths = ["${localEnv:TOKEN}"]')).toThrow('starts a variable');
  expect(() => render('[suites.db]', '${localEnv:TOKEN}')).toThrow('starts a variable');
});

test('a file is known again by its suite', () => {
  const { text } = render('[suites.db]');

  expect([idIn(text, 'db'), idIn(text, 'other'), idIn('{ "image": "db" }', 'db')]).toEqual([
    '0123abcd',
    undefined,
    undefined,
  ]);
});

describe('services', () => {
  const POSTGRES = '[services.db]\npostgres = "16"\n';

  test('one PostgreSQL needs no Docker Compose', () => {
    expect(Object.keys(render(`${POSTGRES}[suites.db]\nservices = ["db"]`).files)).toEqual(['devcontainer.json']);
  });

  test('any other joins the network of the dev container, with its text kept as text', () => {
    const cache = '[services.cache]\nimage = "redis:7"\nenv = { PASSWORD = "$HOME", SAVE = "no" }\n';
    const { files, config } = render(`${POSTGRES}${cache}[suites.db]\nservices = ["db", "cache"]`, 'api');

    expect(parse(files[config.dockerComposeFile] as string, { version: '1.1' }).services).toEqual({
      [config.service]: expect.objectContaining({ volumes: ['../..:/workspace'] }),
      'service-cache': {
        image: 'localhost/contractbox-devcontainer:cache.0123abcd.service',
        network_mode: `service:${config.service}`,
        environment: { PASSWORD: '$$HOME', SAVE: 'no' },
      },
    });
  });

  test('the volume that tests share with the engine keeps its name under Compose', () => {
    const { files } = render('[services.cache]\nimage = "redis:7"\n[suites.db]\nservices = ["cache"]\ndocker = true');
    const { services, volumes } = parse(files['compose.yaml'] as string);

    expect(volumes).toEqual({ [services.dev.volumes.at(-1).source]: { external: true } });
  });
});

test("the toolkit's devcontainer.json is the same where editors look for it, and is never written over", () => {
  const read = (file: string) => readFileSync(path.join(toolkitRoot, file), 'utf8');

  expect(read('.devcontainer/devcontainer.json')).toBe(read('devcontainer.json'));
  expect(idIn(read('devcontainer.json'), 'toolkit')).toBeDefined();
});

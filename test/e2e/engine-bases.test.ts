import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import type { Engine } from '../../src/engine/engine.ts';
import { findImage } from '../../src/engine/images.ts';
import { listOwnImages, removeWithDescendants } from '../../src/engine/inventory.ts';
import { currentHost } from '../../src/host/host.ts';
import { saveSettings } from '../../src/host/settings.ts';
import { baseImage } from '../../src/images/base.ts';
import { makeImage } from '../../src/images/recipe.ts';
import { runSuites } from '../../src/index.ts';
import { withEngine } from '../support/containers.ts';
import { createProject } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';
import { type Registry, serveRegistry } from './servers/registry.ts';
import { withSession } from './servers/session.ts';

let registry: Registry;
beforeAll(async () => {
  registry = await serveRegistry(readFileSync(new URL('./servers/slim.sh', import.meta.url), 'utf8'));
});
afterAll(() => registry.close());

function removeAfterTest(imageName: string): void {
  const remove = async (engine: Engine) => {
    await removeWithDescendants(engine, imageName);
    return findImage(engine, imageName);
  };
  // Its container may still be ending.
  onTestFinished(() => vi.waitUntil(async () => !(await withEngine(remove)), { timeout: 60_000 }).then(() => {}));
}

test('on a Mac, a failed pull names the mirror setting, and the first run then works on a slim base', async () => {
  // A name of its own, so that a Debian image which the engine already has cannot stand in.
  const base = `debian-${randomUUID()}:trixie-slim`;
  await registry.publish(`hub/library/${base}`, {});
  const env = { ...process.env, CONTRACT_HOME: temporaryFolder(), CONTRACT_BASE: base, CONTRACT_REGISTRY: undefined };
  const host = { ...currentHost(), platform: 'darwin' as const, env };
  const project = createProject({
    'test_locale.py': 'import locale\ndef test_locale():\n    assert locale.setlocale(locale.LC_ALL, "en_US.UTF-8")\n',
  }).root;
  const runThrough = async (mirror: string) => {
    await saveSettings(host, { registry: `${registry.open}/${mirror}` });
    return runSuites({ host, project, suites: ['unit'] });
  };

  expect((await runThrough('empty')).suites[0]?.problems).toMatchObject([
    { code: 'pull', fix: expect.stringContaining('contract setup --registry HOST') },
  ]);
  const { suites, phases } = await runThrough('hub');
  const images = await withEngine(listOwnImages);
  const lowest = (id?: string): string | undefined => {
    const image = images.find((candidate) => candidate.id === id);
    return image && (lowest(image.parent) ?? image.name);
  };
  removeAfterTest(`${lowest(suites[0]?.images?.tests)}`);
  expect(suites).toMatchObject([{ verdict: 'passed', problems: [] }]);
  expect(phases.map(({ title }) => title).join()).toMatch(/^pull debian.*Git.*Python/);
});

test.each(['tag', 'digest'])('each platform of a base named by %s gets its own images, in any order', async (by) => {
  // Both hold this machine's programs, so neither needs emulation.
  const name = `both-${by}:1`;
  const digest = await registry.publishPlatforms(name, ['amd64', 'arm64']);
  const base = `${registry.open}/${name}${by === 'digest' ? `@${digest}` : ''}`;
  const makeFor = (platform: string) =>
    withSession({ CONTRACT_BASE: base }, async (native) => {
      const session = { ...native, platform };
      const { image: from } = await baseImage(session);
      const recipe = { kind: 'probe', title: 'probe', from, scripts: [], inputs: [], downloads: 'none' as const };
      const image = await makeImage(session, recipe, async () => ({ 'made-for': platform }));
      removeAfterTest(image.name);
      return [image.platform, image.labels['made-for']];
    });
  for (const platform of ['linux/amd64', 'linux/arm64', 'linux/amd64', 'linux/arm64'])
    expect(await makeFor(platform)).toEqual([platform, platform]);
});

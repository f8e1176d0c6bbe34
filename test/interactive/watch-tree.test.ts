import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { currentHost } from '../../src/host/host.ts';
import { watchTree } from '../../src/interactive/watch-tree.ts';
import { createRepository, temporaryFolder } from '../support/repository.ts';

test('on macOS one recursive watch sees edits, and passes over ignored files', async () => {
  const repository = createRepository({ '.gitignore': 'build/\n', 'src/a.py': '1', 'src/b.py': '1' }).write({
    'build/out': '1',
  });
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const [watch, onChange, onError] = [vi.spyOn(fs, 'watch'), vi.fn(async () => {}), vi.fn()];
  const host = { ...currentHost(), platform: 'darwin' as const };
  await watchTree(
    repository.root,
    { host, cacheFolder: temporaryFolder(), signal: controller.signal },
    onChange,
    onError,
  );
  await expect.poll(() => onChange.mock.calls.length).toBe(1);
  expect(watch.mock.calls[0]?.slice(0, 2)).toEqual([repository.root, expect.objectContaining({ recursive: true })]);

  repository.write({ 'build/out': '22' });
  await sleep(300);
  expect(onChange).toHaveBeenCalledTimes(1);
  repository.write({ 'src/a.py': '22' });
  await expect.poll(() => onChange.mock.calls.length, { timeout: 10_000 }).toBeGreaterThan(1);
  expect(onError).not.toHaveBeenCalled();
});

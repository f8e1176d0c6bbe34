import { mkdirSync, readdirSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { publish } from '../../src/git/cache.ts';
import { temporaryFolder } from '../support/repository.ts';

vi.mock('node:fs/promises', { spy: true });

const refusal = Object.assign(new Error('operation not permitted'), { code: 'EPERM' });

test('a rename that Windows refuses for a moment is tried again', async () => {
  const parent = temporaryFolder();
  mkdirSync(path.join(parent, 'scratch'));
  vi.mocked(rename).mockRejectedValueOnce(refusal).mockRejectedValueOnce(refusal);
  await publish(path.join(parent, 'scratch'), path.join(parent, 'kept'));
  expect(readdirSync(parent)).toEqual(['kept']);
});

test('the same refusal is final when another process was first', async () => {
  const parent = temporaryFolder();
  for (const name of ['scratch', 'kept']) mkdirSync(path.join(parent, name));
  vi.mocked(rename).mockClear().mockRejectedValueOnce(refusal);
  await publish(path.join(parent, 'scratch'), path.join(parent, 'kept'));
  expect(readdirSync(parent)).toEqual(['kept']);
  expect(rename).toHaveBeenCalledTimes(1);
});

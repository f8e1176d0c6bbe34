import { expect, test } from 'vitest';
import { createRepository } from '../support/repository.ts';
import { snapshotOf, textsOf } from './fixtures.ts';

test('a commit is read whole, though a path in it is too long for this disk', async () => {
  const name = `${'long'.repeat(70)}/file.txt`;
  const repository = createRepository();
  const ref = repository.stage(name, '100644', 'far').commitIndex();
  expect(await textsOf(await snapshotOf(repository.root, { ref }))).toEqual({ [name]: 'far' });
});

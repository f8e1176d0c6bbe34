import { expect, test } from 'vitest';
import { type CacheItem, chooseEvictions } from '../../src/cache/eviction.ts';

const image = (id: string, usedAt: number, more: Partial<CacheItem> = {}): CacheItem => ({
  kind: 'image',
  id,
  name: id,
  bytes: 10,
  usedAt,
  inUse: false,
  ...more,
});

const ITEMS = [
  image('base', 1),
  image('old', 2, { parent: 'base' }),
  image('new', 4, { parent: 'base' }),
  image('other', 3),
];

test.each([
  [40, []],
  [30, ['old']],
  [15, ['old', 'other', 'new']],
  [0, ['old', 'other', 'new', 'base']],
])('within %i bytes, the least recently used go first, and a parent after its children', (limit, evicted) => {
  expect(chooseEvictions(ITEMS, limit).map(({ id }) => id)).toEqual(evicted);
});

test('what is in use stays, with all that it is built on', () => {
  const items = [...ITEMS, image('running', 0, { parent: 'old', inUse: true })];
  expect(chooseEvictions(items, 0).map(({ id }) => id)).toEqual(['other', 'new']);
});

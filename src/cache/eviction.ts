export interface CacheItem {
  kind: 'image' | 'downloads' | 'snapshot' | 'source' | 'run' | 'metadata';
  id: string;
  name: string;
  /** The id of what must stay as long as this does, such as the image that it is built on. */
  parent?: string | undefined;
  /** The id of the one project that it serves. */
  project?: string | undefined;
  bytes: number;
  /** 0 if it is not known. */
  usedAt: number;
  inUse: boolean;
}

/** What to remove, in order, to get within `limit`: the least recently used that nothing uses or is built on. */
export function chooseEvictions(items: CacheItem[], limit: number): CacheItem[] {
  const kept = items.toSorted((first, second) => first.usedAt - second.usedAt);
  const evicted: CacheItem[] = [];
  let total = kept.reduce((sum, { bytes }) => sum + bytes, 0);
  while (total > limit || limit === 0) {
    const parents = new Set(kept.map(({ parent }) => parent));
    const index = kept.findIndex(({ id, inUse }) => !inUse && !parents.has(id));
    const [item] = index < 0 ? [] : kept.splice(index, 1);
    if (!item) break;
    evicted.push(item);
    total -= item.bytes;
  }
  return evicted;
}

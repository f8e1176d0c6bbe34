import { existsSync } from 'node:fs';
import path from 'node:path';
import prettyBytes from 'pretty-bytes';
import { evict, listCache, ofProject } from '../../cache/cache.ts';
import { type CacheItem, chooseEvictions } from '../../cache/eviction.ts';
import { connectEngine } from '../../engine/engine.ts';
import { sweep } from '../../engine/sweep.ts';
import { hasCode } from '../../errors.ts';
import { validate } from '../../host/documents.ts';
import { findUpward, realPath, userFolders } from '../../host/folders.ts';
import { currentHost } from '../../host/host.ts';
import { bytesOf, size } from '../../host/units.ts';
import { alignColumns } from '../../report/summary.ts';
import { type Invocation, print } from '../invocation.ts';

const KINDS = {
  image: 'images',
  downloads: 'download caches',
  snapshot: 'snapshots',
  source: 'pinned sources',
  run: 'results of runs',
  metadata: 'records',
};

export async function clean(
  invocation: Invocation,
  { dryRun, keep }: { dryRun?: boolean; keep?: string },
): Promise<number> {
  const limit = keep === undefined ? 0 : bytesOf(validate(size, keep, '--keep'));
  const host = currentHost();
  const { cache } = userFolders(host);
  const engine = await connectEngine(host).catch((error) =>
    hasCode(error, 'no-engine') ? undefined : Promise.reject(error),
  );
  if (engine && !dryRun) await sweep(engine);
  const all = await listCache(engine, cache);
  const { project } = invocation.flags;
  const items = project === undefined ? all : ofProject(all, directoryOf(project));
  const chosen = chooseEvictions(items, limit);
  const freed = dryRun ? chosen : await evict(engine, cache, chosen);
  engine?.close();

  const rows = Object.entries(KINDS).map(([kind, title]) => {
    const [counted, gone] = [items, freed].map((list) => list.filter((item) => item.kind === kind)) as [
      CacheItem[],
      CacheItem[],
    ];
    return [
      title,
      `${counted.length}`,
      prettyBytes(totalOf(counted)),
      `${dryRun ? 'would free' : 'freed'} ${prettyBytes(totalOf(gone))}`,
    ];
  });
  const lines = [
    ...alignColumns(rows),
    ...(engine ? [] : ['No engine is running, so its images and volumes are not counted.']),
  ];
  const document = {
    bytes: totalOf(items),
    freedBytes: totalOf(freed),
    dryRun: Boolean(dryRun),
    items,
    freed: freed.map(({ name }) => name),
  };
  print(invocation, document, `${lines.join('\n')}\n`);
  return 0;
}

/** The folder may have been deleted, as a worktree is. */
function directoryOf(named: string): string {
  const folder = path.resolve(named);
  const present = findUpward(folder, existsSync) ?? folder;
  return path.join(realPath(present), path.relative(present, folder));
}

function totalOf(items: CacheItem[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}

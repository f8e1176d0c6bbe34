import { PassThrough } from 'node:stream';
import type { Image } from '../engine/images.ts';
import { type Bench, onBench } from './bench.ts';
import type { Workshop } from './workshop.ts';

export interface CopyRequest {
  from: Image;
  /** Absolute. They get the same paths in the target. */
  paths: string[];
  /** Who packs and unpacks. Default: root, which suits only an image that no checkout has touched. */
  user?: string;
}

export async function copyFromImage(
  workshop: Workshop,
  { from, paths, user }: CopyRequest,
  target: Bench,
): Promise<void> {
  const tar = new PassThrough();
  const pack = (source: Bench) =>
    source.run(['tar', '--create', '--directory=/', ...paths.map((file) => file.slice(1))], { user, stdout: tar });
  const spec = { title: `copy ${paths.join(', ')}`, from, downloads: 'none' } as const;
  await Promise.all([
    onBench(workshop, spec, () => {}, pack).finally(() => tar.end()),
    target.run(['tar', '--extract', '--directory=/'], { user, input: tar }),
  ]);
}

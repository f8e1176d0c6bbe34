import { PassThrough } from 'node:stream';
import type { Image } from '../engine/images.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type Builder, withBuilder } from './builder.ts';

export interface CopyRequest {
  from: Image;
  /** Absolute. They get the same paths in the target. */
  paths: string[];
  /** Who packs and unpacks. Default: root, which suits only an image that no checkout has touched. */
  user?: string;
}

export async function copyFromImage(
  session: ConnectedSession,
  { from, paths, user }: CopyRequest,
  target: Builder,
): Promise<void> {
  const tar = new PassThrough();
  const pack = (source: Builder) =>
    source.run(['tar', '--create', '--directory=/', ...paths.map((file) => file.slice(1))], { user, stdout: tar });
  const spec = { title: `copy ${paths.join(', ')}`, from, downloads: 'none' } as const;
  await Promise.all([
    withBuilder(session, spec, () => {}, pack).finally(() => tar.end()),
    target.run(['tar', '--extract', '--directory=/'], { user, input: tar }),
  ]);
}

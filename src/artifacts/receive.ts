import { Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import type { Replacement } from '../host/secrets.ts';
import { masking, through } from './filters.ts';
import { createArtifact } from './log-file.ts';
import { PortableNames } from './portable-names.ts';

const MAX_ARTIFACT_BYTES = 500_000_000;
const MAX_ARTIFACTS = 10_000;
const MAX_COUNT_BYTES = 20;

// In any other file, a mask could break the format.
const REPORTS = /\.(log|xml|txt|html|json|jsonl|md)$/i;

export const JUNIT = 'junit.xml';

export interface Received {
  files: number;
  leftOut: number;
}

/**
 * Unpacks the tar that docker/run/collect.py sends. The checkout could have replaced that script, so only regular
 * files are taken, under names that every OS accepts, below `folder`, and up to a limit.
 */
export function receiveArtifacts(
  folder: string,
  roots: string[],
  secrets: Replacement[] = [],
): { tar: Writable; received: Promise<Received> } {
  const tar = extract();
  const receive = async () => {
    const received: Received = { files: 0, leftOut: 0 };
    const taken = new Set<string>();
    const names = new PortableNames();
    let room = MAX_ARTIFACT_BYTES;
    for await (const entry of tar) {
      const { name, type, size = 0 } = entry.header;
      const content = Readable.from(entry);
      const isFirst = type === 'file' && !taken.has(name) && taken.size < MAX_ARTIFACTS;
      if (isFirst) taken.add(name);
      if (name === 'left-out' && size <= MAX_COUNT_BYTES) {
        received.leftOut += Number(await text(content)) || 0;
      } else if (isFirst && size <= room) {
        received.files++;
        room -= size;
        const file = createArtifact(
          folder,
          ...(name === JUNIT ? [name] : ['files', ...names.of(shorten(name, roots))]),
        );
        await pipeline(content, REPORTS.test(name) ? through(masking(secrets), file) : file);
      } else {
        received.leftOut++;
        for await (const _skipped of content);
      }
    }
    return received;
  };
  return { tar: tar as unknown as Writable, received: receive() };
}

/** A file's path from the first of the container's folders that holds it. */
function shorten(name: string, roots: string[]): string {
  const file = name.replace(/^files/, '');
  return file.slice(roots.find((root) => file.startsWith(`${root}/`))?.length ?? 0);
}

import { Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { createFile } from './log-file.ts';

export const MAX_ARTIFACT_BYTES = 500_000_000;
const MAX_ARTIFACTS = 10_000;
const MAX_OUTCOME_BYTES = 1000;
const MAX_NAME_BYTES = 120;
const MAX_DEPTH = 20;
const RESULT_FILES = ['events.jsonl', 'junit.xml'];
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export interface Received {
  /** The last entry, if it came. */
  outcome: string | undefined;
  files: number;
  leftOut: number;
}

/**
 * Unpacks the tar that docker/run/collect.py sends. The checkout could have replaced that script, so only regular
 * files are taken, under names that every OS accepts, below `folder`, and up to a limit.
 */
export function receiveArtifacts(folder: string, roots: string[]): { tar: Writable; received: Promise<Received> } {
  const tar = extract();
  const receive = async () => {
    const received: Received = { outcome: undefined, files: 0, leftOut: 0 };
    const taken = new Set<string>();
    const names = new PortableNames();
    let room = MAX_ARTIFACT_BYTES;
    for await (const entry of tar) {
      const { name, type, size = 0 } = entry.header;
      const isResult = RESULT_FILES.includes(name);
      const content = Readable.from(entry);
      if (name === 'outcome.json' && size <= MAX_OUTCOME_BYTES) {
        received.outcome = await text(content);
      } else if (
        type === 'file' &&
        !taken.has(name) &&
        taken.size < MAX_ARTIFACTS &&
        size <= (isResult ? MAX_ARTIFACT_BYTES : room)
      ) {
        taken.add(name);
        received.files++;
        room -= isResult ? 0 : size;
        const segments = isResult ? [name] : ['files', ...names.of(shorten(name, roots))];
        await pipeline(content, createFile(folder, ...segments));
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

/** Names that Windows accepts, and that stay distinct where letter case is ignored. */
export class PortableNames {
  readonly #chosen = new Map<string, string>();
  readonly #used = new Set<string>();

  of(file: string): string[] {
    const steps = file.split('/').filter(Boolean);
    const segments = [...steps.slice(0, MAX_DEPTH), steps.slice(MAX_DEPTH).join('_')].filter(Boolean);
    const result: string[] = [];
    for (const [index, segment] of (segments.length > 0 ? segments : ['_']).entries()) {
      const parent = result.join('/');
      const isFolder = index < segments.length - 1;
      const key = `${parent}/${segment}`;
      const name = (isFolder && this.#chosen.get(key)) || this.#claim(parent, segment);
      if (isFolder) this.#chosen.set(key, name);
      result.push(name);
    }
    return result;
  }

  #claim(parent: string, segment: string): string {
    let safe = segment.replace(/[<>:"\\|?*\p{Cc}]|[. ]$/gu, '_').replace(WINDOWS_DEVICE, '_$&');
    // Git and editors act on what they find in a folder of that name.
    if (/^\.?git(~\d)?$/i.test(safe)) safe = `_${safe}`;
    while (Buffer.byteLength(safe) > MAX_NAME_BYTES) safe = [...safe.slice(-MAX_NAME_BYTES)].slice(1).join('');
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? safe : `${copy}-${safe}`;
      const folded = `${parent}/${name}`.normalize().toLowerCase();
      if (this.#used.has(folded)) continue;
      this.#used.add(folded);
      return name;
    }
  }
}

import { Writable } from 'node:stream';
import { type Replacement, replaceEach } from '../host/secrets.ts';

/** A log keeps this much of its start, and as much of its end. */
export const KEPT_BYTES = 10_000_000;

/** Changes bytes on their way. It may hold some back until the end. */
export interface Filter {
  pass(chunk: Buffer): Buffer;
  end(): Buffer;
}

/** Ending the result ends `target`. */
export function through(filter: Filter, target: Writable): Writable {
  return new Writable({
    write: (chunk: Buffer, _encoding, done) => target.write(filter.pass(chunk), done),
    final: (done) => void target.end(filter.end(), () => done(target.errored)),
    destroy(error, done) {
      target.destroy();
      done(error);
    },
  }).on('error', () => {});
}

/** Hides secrets, even one that arrives in two pieces. */
export function masking(replacements: Replacement[]): Filter {
  // As Latin-1, each byte is one character, so bytes that are not UTF-8 pass unchanged.
  const asBytes = replacements.map(([secret, mask]): Replacement => [Buffer.from(secret).toString('latin1'), mask]);
  const longest = Math.max(0, ...asBytes.map(([secret]) => secret.length));
  const mayGrow = (tail: string) => asBytes.some(([secret]) => secret.length > tail.length && secret.startsWith(tail));
  let held = '';
  return {
    pass(chunk) {
      if (longest === 0) return chunk;
      const text = replaceEach(held + chunk.toString('latin1'), asBytes);
      let cut = Math.max(0, text.length - longest);
      while (cut < text.length && !mayGrow(text.slice(cut))) cut++;
      held = text.slice(cut);
      return Buffer.from(text.slice(0, cut), 'latin1');
    },
    end: () => Buffer.from(held, 'latin1'),
  };
}

/** Keeps the start and the end of an output that is too long, as when a test prints in a loop. */
export function capping(keptBytes = KEPT_BYTES): Filter {
  let room = keptBytes;
  let overflow = 0;
  let last: Buffer | undefined;
  return {
    pass(chunk) {
      const [start, rest] = [chunk.subarray(0, room), chunk.subarray(room)];
      room -= start.length;
      if (rest.length === 0) return start;
      const notice = last ? '' : '\n[The output is too long. Its end follows when the run is over.]\n';
      // A ring, so that memory stays level.
      last ??= Buffer.alloc(keptBytes);
      for (let copied = 0; copied < rest.length; ) copied += rest.copy(last, (overflow + copied) % keptBytes, copied);
      overflow += rest.length;
      return Buffer.concat([start, Buffer.from(notice)]);
    },
    end() {
      if (!last || overflow <= keptBytes) return last?.subarray(0, overflow) ?? Buffer.alloc(0);
      const seam = overflow % keptBytes;
      return Buffer.concat([
        Buffer.from(`[${overflow - keptBytes} bytes are left out.]\n`),
        last.subarray(seam),
        last.subarray(0, seam),
      ]);
    },
  };
}

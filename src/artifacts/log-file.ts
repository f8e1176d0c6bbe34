import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Writable } from 'node:stream';
import { UsageError } from '../errors.ts';
import { isRealFolder } from './run-folder.ts';
import { listAsOurs } from './written.ts';

/** A new file below `folder`. Nothing that is already there, such as a link, can send the bytes elsewhere. */
export function createFile(folder: string, ...segments: string[]): Writable {
  let parent = folder;
  for (const segment of segments.slice(0, -1)) {
    parent = path.join(parent, segment);
    if (isRealFolder(parent) === false) throw new UsageError('artifacts', `${parent} is in the way of an artifact`);
    mkdirSync(parent, { recursive: true });
  }
  const file = path.join(folder, ...segments);
  rmSync(file, { force: true });
  const descriptor = openSync(file, 'wx');
  // Written at once, so that a log is whole however the process ends.
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      try {
        writeFileSync(descriptor, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
    destroy(error, done) {
      closeSync(descriptor);
      done(error);
    },
  }).on('error', () => {});
}

/** A file in a suite's folder, which the next run into the same `--artifacts` removes. */
export function createArtifact(folder: string, ...segments: string[]): Writable {
  const file = createFile(folder, ...segments);
  listAsOurs(folder, segments.join('/'));
  return file;
}

/** Writes to a file and to one more place, at the pace of the slower. Only the file's failure counts, and only it is ended. */
export function tee(file: Writable, other: Writable | undefined): Writable {
  if (!other) return file;
  return new Writable({
    write: (chunk: Buffer, _encoding, done) => file.write(chunk, (error) => other.write(chunk, () => done(error))),
    destroy(error, done) {
      file.destroy();
      done(error);
    },
  }).on('error', () => {});
}

import { PassThrough, Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitFrames, toFrames } from '../../src/engine/containers/frames.ts';

function frame(stream: number, payload: Uint8Array): Buffer {
  const header = Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(payload.length, 4);
  return Buffer.concat([header, payload]);
}

test('output arrives whole on the right stream, wherever the network cuts it', async () => {
  const frames = fc.array(fc.tuple(fc.constantFrom(1, 2), fc.uint8Array({ maxLength: 40 })));
  const property = fc.asyncProperty(frames, fc.integer({ min: 1, max: 60 }), async (sent, size) => {
    const wire = Buffer.concat(sent.map(([stream, payload]) => frame(stream, payload)));
    const pieces = Array.from({ length: Math.ceil(wire.length / size) }, (_, index) =>
      wire.subarray(index * size, (index + 1) * size),
    );
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    await splitFrames(Readable.from(pieces), stdout, stderr);
    const sentOn = (wanted: number) =>
      Buffer.concat(sent.flatMap(([stream, payload]) => (stream === wanted ? [payload] : [])));
    expect([await buffer(stdout.end()), await buffer(stderr.end())]).toEqual([sentOn(1), sentOn(2)]);
  });
  await fc.assert(property, { seed: 1 });
});

test('a stalled reader holds the output back, and closing it ends the wait', async () => {
  const stalled = new Writable({ highWaterMark: 1, write: () => {} });
  const splitting = splitFrames(Readable.from(Array(100).fill(frame(1, Buffer.alloc(10)))), stalled, stalled);
  await tick();
  expect(stalled.writableLength).toBe(10);
  stalled.destroy();
  await expect(splitting).rejects.toThrow('the output was closed');
});

test('input is gathered into frames that count bytes, and ends with an empty one', async () => {
  const framed = async (pieces: string[], size: number) => `${await buffer(toFrames(Readable.from(pieces), size))}`;
  expect(await framed(['a', 'é', 'bcd', 'e'], 3)).toBe('3\naé3\nbcd1\ne0\n');
  expect(await framed(['', 'a'], 1)).toBe('1\na0\n');
  expect(await framed([], 1)).toBe('0\n');
});

import type { Readable, Writable } from 'node:stream';

const HEADER_BYTES = 8;
const STDERR = 2;

/**
 * Splits an engine's output stream until it ends. dockerode's own splitter ignores backpressure, so a suite that
 * prints faster than the terminal reads would fill our memory.
 */
export async function splitFrames(stream: Readable, stdout: Writable, stderr: Writable): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  let remaining = 0;
  let target = stdout;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= (remaining > 0 ? 1 : HEADER_BYTES)) {
      if (remaining === 0) {
        target = pending[0] === STDERR ? stderr : stdout;
        remaining = pending.readUInt32BE(4);
        pending = pending.subarray(HEADER_BYTES);
        continue;
      }
      const part = pending.subarray(0, remaining);
      pending = pending.subarray(part.length);
      remaining -= part.length;
      if (!target.destroyed && !target.write(part)) await drainedOrClosed(target);
      if (target.destroyed) throw target.errored ?? new Error('the output was closed');
    }
  }
}

function drainedOrClosed(target: Writable): Promise<void> {
  const events = ['drain', 'close', 'error'];
  return new Promise((resolve) => {
    const settle = () => {
      for (const event of events) target.off(event, settle);
      resolve();
    };
    for (const event of events) target.on(event, settle);
  });
}

/** Runs a command on framed input. Its end is a frame, because a Windows named pipe cannot be half closed. */
export function readingFrames(command: string[]): string[] {
  const unframe = 'while read -r size && [ "$size" -gt 0 ]; do head -c "$size"; done';
  // Not a pipeline, which would wait for the end of an input that the command never reads.
  return ['bash', '-c', `exec "$@" < <(exec 2>&-; ${unframe})`, 'bash', ...command];
}

export async function* toFrames(input: AsyncIterable<Buffer | string>, minimumSize: number): AsyncGenerator<Buffer> {
  let gathered: Buffer[] = [];
  let size = 0;
  const frame = () => Buffer.concat([Buffer.from(`${size}\n`), ...gathered]);
  for await (const chunk of input) {
    gathered.push(Buffer.from(chunk));
    size += Buffer.byteLength(chunk);
    if (size < minimumSize) continue;
    yield frame();
    [gathered, size] = [[], 0];
  }
  yield Buffer.concat([...(size > 0 ? [frame()] : []), Buffer.from('0\n')]);
}

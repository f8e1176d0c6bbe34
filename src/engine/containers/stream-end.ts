import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isNamedPipe } from '../connection/transport.ts';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
const LAST_OUTPUT_MS = 250;

/**
 * Podman tells of the end of an output by half closing the connection, which a Windows named pipe cannot pass on.
 * There, the stream is ended once its process has, and all that it sent has been read.
 */
export async function endWithProcess(stream: Duplex, isRunning: () => Promise<boolean>): Promise<void> {
  if (!isNamedPipe(stream)) return;
  const isQuietFor = async (milliseconds: number) => {
    const { bytesRead, readableLength: unread } = stream as Socket;
    await sleep(milliseconds, undefined, { ref: false });
    return unread === 0 && (stream as Socket).bytesRead === bytesRead;
  };
  for (let pause = FIRST_PAUSE_MS; stream.readable; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    if (!(await isQuietFor(pause)) || !stream.readable || (await isRunning().catch(() => true))) continue;
    if ((await isQuietFor(LAST_OUTPUT_MS)) && stream.readable) stream.push(null);
  }
}

import { EnvironmentError } from '../errors.ts';

export interface Message {
  kind: string;
  name: string;
  content: Buffer;
}

// The checkout could write to the supervisor's output.
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** The messages of docker/run/supervise.py. */
export async function* readMessages(stream: AsyncIterable<Buffer>): AsyncGenerator<Message, undefined> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    for (let start = pending.indexOf('\n') + 1; start > 0; start = pending.indexOf('\n') + 1) {
      const [, kind, size, name = ''] = /^(\w+) (\d+) (.*)\n$/.exec(pending.toString('utf8', 0, start)) ?? [];
      if (!kind) throw damaged();
      const end = start + Number(size);
      if (pending.length < end) break;
      yield { kind, name, content: pending.subarray(start, end) };
      pending = pending.subarray(end);
    }
    if (pending.length > MAX_MESSAGE_BYTES) throw damaged();
  }
}

function damaged(): EnvironmentError {
  return new EnvironmentError('engine', "the report from the suite's container is damaged");
}

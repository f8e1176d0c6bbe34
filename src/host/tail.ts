import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';

const KEPT_LINES = 40;
const MAX_LINE_LENGTH = 2000;

/** Turns a command's output into lines, and keeps the last few to explain a failure. */
export class Tail extends Writable {
  readonly #decoder = new StringDecoder();
  readonly #lines: string[] = [];
  readonly #onLine: (line: string) => void;
  #unfinished = '';

  constructor(onLine: (line: string) => void = () => {}) {
    super();
    this.#onLine = onLine;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    const lines = (this.#unfinished + this.#decoder.write(chunk)).split(/\r?\n|\r/);
    this.#unfinished = (lines.pop() as string).slice(0, MAX_LINE_LENGTH);
    for (const line of lines) this.#onLine(line);
    this.#lines.push(...lines.slice(-KEPT_LINES));
    this.#lines.splice(0, this.#lines.length - KEPT_LINES);
    done();
  }

  text(): string {
    return [...this.#lines, this.#unfinished].join('\n').trim();
  }
}

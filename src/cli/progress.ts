import { createReadStream, existsSync } from 'node:fs';
import path from 'node:path';
import { Writable } from 'node:stream';
import { formatSeconds, printable } from '../report/summary.ts';
import type { RunEvent } from '../session/options.ts';
import { followPhases } from './details.ts';
import type { Spinner } from './spinner.ts';

export interface Progress {
  onEvent(event: RunEvent): void;
  /** For pytest's output, in order with the progress. */
  output: Writable;
  /** Resolves when all is printed and the terminal is free. */
  settle(): Promise<void>;
}

/** A line for each finished phase. On a terminal, a live line below them shows what is running. */
export function createProgress(out: NodeJS.WriteStream, verbose: boolean): Progress {
  const isLive = out.isTTY && !verbose;
  const running = new Set<string>();
  let spinner: Spinner | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const enqueue = (step: () => unknown) => (queue = queue.then(step).catch(() => {}));
  const hideSpinner = async () => {
    await spinner?.stop();
    spinner = undefined;
  };
  const showSpinner = async () => {
    if (!isLive || running.size === 0) return;
    spinner ??= (await import('./spinner.ts')).startSpinner([...running].join(' · '), out);
  };
  const show = (print: () => unknown) => enqueue(() => hideSpinner().then(print).then(showSpinner));
  // A question in the middle of a phase has taken the spinner away.
  const showDetail = (line: string) => enqueue(() => showSpinner().then(() => spinner?.detail(printable(line))));
  const say = (line: string | false) => show(() => line && out.write(`${printable(line)}\n`));

  const detailOf = followPhases();
  const onEvent = (event: RunEvent) => {
    if (event.type === 'notice') say(event.message);
    if (event.type === 'phase-output' && verbose) say(`  [${event.title}] ${event.line}`);
    const detail = detailOf(event);
    if (detail && isLive) showDetail(detail.text);
    if (detail?.isDue && !isLive && !verbose) say(`… ${detail.title}: ${detail.text}`);
    if (event.type === 'phase-start' || (event.type === 'suite-start' && !event.live)) {
      const title = event.type === 'phase-start' ? event.title : event.label;
      running.add(title);
      say(!isLive && `… ${title}`);
    }
    if (event.type === 'phase-end') {
      running.delete(event.title);
      say(`${event.succeeded ? '✓' : '✗'} ${event.title}  ${formatSeconds(event.seconds)}`);
    }
    if (event.type === 'suite-end' && !event.live) {
      running.delete(event.result.label);
      show(() => printLog(out, event.result.label, path.join(event.result.artifacts, 'output.log')));
    }
  };
  const relay = (chunk: Buffer, _encoding: string, done: () => void) =>
    void enqueue(async () => {
      await hideSpinner();
      await write(out, chunk);
    }).then(done);
  return { onEvent, output: new Writable({ write: relay }), settle: async () => void (await enqueue(hideSpinner)) };
}

/** Suites that run side by side show their output whole, one after another. */
async function printLog(out: NodeJS.WriteStream, label: string, file: string): Promise<void> {
  if (!existsSync(file)) return;
  out.write(`\n── ${label} ──\n`);
  for await (const chunk of createReadStream(file)) await write(out, chunk);
}

function write(out: NodeJS.WriteStream, chunk: Buffer): Promise<unknown> {
  return new Promise((written) => out.write(chunk, written));
}

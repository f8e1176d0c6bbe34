import { hasCode } from '../errors.ts';
import { main } from './main.ts';

/** The bundle's entry. It ends the process once the output is written, whatever is still open. */
export async function start(args: string[], program?: string): Promise<never> {
  // If the process ends any other way, it must not look green.
  process.exitCode = 3;
  let unwritten: Error | undefined;
  // A reader that has gone, as in `| head`, does not change the verdict. A full disk loses it.
  process.stdout.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EOF')) unwritten ??= error;
  });
  process.stderr.on('error', () => {});
  const status = await main(args, program);
  await flush(process.stdout);
  if (unwritten) process.stderr.write(`✗ cannot write the output: ${unwritten.message}\n`);
  await flush(process.stderr);
  process.exit(unwritten ? Math.max(status, 3) : status);
}

/** A stream reports its error a moment after the write's callback. */
function flush(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((flushed) => stream.write('', () => setImmediate(flushed)));
}

export { wasWholeRun } from './warmed.ts';

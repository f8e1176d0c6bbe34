import { main } from './main.ts';

/** The bundle's entry. It ends the process once the output is written, whatever is still open. */
export async function start(args: string[], program?: string): Promise<never> {
  // If the process ends any other way, it must not look green.
  process.exitCode = 3;
  const status = await main(args, program);
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit(status);
}

export { hasRunSuites } from './warmed.ts';

import { Listr, ListrLogger, PRESET_TIMER, ProcessOutput } from 'listr2';

export interface Spinner {
  /** The latest line of output, shown below the title. */
  detail(line: string): void;
  /** Removes it from the terminal. */
  stop(): Promise<void>;
}

export function startSpinner(title: string, out: NodeJS.WriteStream): Spinner {
  let finish = () => {};
  let show = (_line: string) => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const logger = new ListrLogger({
    useIcons: true,
    processOutput: new ProcessOutput(out, out, { leaveEmptyLine: false }),
  });
  const rendererOptions = { clearOutput: true, timer: PRESET_TIMER, formatOutput: 'truncate', logger } as const;
  const task = (_context: unknown, self: { output: string }) => {
    show = (line) => {
      if (line.trim()) self.output = line.trim();
    };
    return finished;
  };
  const running = new Listr([{ title, task }], {
    forceTTY: true,
    registerSignalListeners: false,
    rendererOptions,
  }).run();
  return {
    detail: (line) => show(line),
    stop: async () => {
      finish();
      await running;
    },
  };
}

import { clearScreenDown, moveCursor } from 'node:readline';

const REDRAW_MS = 100;
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

export interface LiveLines {
  /** A line that stays, above the live ones. */
  say(line: string): void;
  /** Frees the terminal until the returned function is called. */
  hold(): () => void;
  stop(): void;
}

/** Keeps what `render` gives at the bottom of a terminal. Off a terminal only `say` prints. */
export function createLiveLines(out: NodeJS.WriteStream, render: (maxLines: number) => string[]): LiveLines {
  let drawn = 0;
  let holds = 0;
  const unsaid: string[] = [];
  const write = (lines: string[]) => lines.length > 0 && out.write(`${lines.join('\n')}\n`);
  const draw = (lines: string[]) => {
    out.cork();
    if (drawn > 0) {
      moveCursor(out, 0, -drawn);
      clearScreenDown(out);
    }
    write(unsaid.splice(0));
    // A line that wrapped could not be erased by counting.
    if (lines.length > 0) out.write(`${NO_WRAP}${lines.join('\n')}${WRAP}\n`);
    drawn = lines.length;
    out.uncork();
  };
  const redraw = () => holds === 0 && draw(isLive(out) ? render(Math.max((out.rows || 24) - 2, 2)) : []);
  const timer = isLive(out) ? setInterval(redraw, REDRAW_MS).unref() : undefined;
  return {
    say(line) {
      unsaid.push(line);
      redraw();
    },
    hold() {
      if (holds++ === 0) draw([]);
      return () => {
        holds--;
        redraw();
      };
    },
    stop() {
      clearInterval(timer);
      holds = Infinity;
      draw([]);
    },
  };
}

export function isLive(out: NodeJS.WriteStream): boolean {
  return Boolean(out.isTTY) && process.env.TERM !== 'dumb';
}

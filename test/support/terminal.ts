import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { CONTRACT_BIN } from './cli.ts';
import { temporaryFolder } from './repository.ts';

export const KEYS = { enter: '\r', up: '\x1b[A', down: '\x1b[B', interrupt: '\x03', eraseLine: '\x15' };

export interface TestTerminal {
  type(keys: string): void;
  /** Waits for text that comes after the last match, and returns all up to its end. */
  waitFor(text: string | RegExp): Promise<string>;
  /** Waits for a question, then types. */
  answer(question: string | RegExp, keys: string): Promise<void>;
  resize(columns: number, rows: number): void;
  /** All that was printed, without the escape sequences. */
  text(): string;
  raw(): string;
  exitCode: Promise<number>;
}

/** Variables that keep a test from the user's settings, and from evicting images that its empty cache has not seen. */
export function privateHome(folder = temporaryFolder()): Record<string, string> {
  return { CONTRACT_HOME: folder, CONTRACT_CACHE_LIMIT: '9999GB' };
}

/** No settings, but the cache of this worker's earlier tests, which spares an install. */
export function warmHome(): Record<string, string> {
  const folder = path.join(`${process.env.TEST_PROJECTS_FOLDER}`, `home-${process.env.VITEST_POOL_ID}`);
  rmSync(path.join(folder, 'config'), { recursive: true, force: true });
  return privateHome(folder);
}

/** Starts the real `contract` program in a pseudo-terminal of 120 columns and 40 rows. */
export function contractOnTerminal(args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }): TestTerminal {
  const relay = [path.join(import.meta.dirname, 'terminal.py'), '120', '40', process.execPath, CONTRACT_BIN, ...args];
  const env = { ...process.env, TERM: 'xterm-256color', CI: undefined, GITHUB_ACTIONS: undefined, ...options.env };
  const child = spawn('python3', relay, { cwd: options.cwd, env, stdio: ['pipe', 'pipe', 'inherit', 'pipe'] });
  const [keys, sizes] = [child.stdio[0], child.stdio[3]] as [Writable, Writable];
  const exitCode = once(child, 'close').then(([status]) => status as number);
  onTestFinished(async () => {
    keys.destroy();
    await exitCode;
  });

  let raw = '';
  let seen = 0;
  child.stdout?.setEncoding('utf8').on('data', (chunk: string) => (raw += chunk));
  const text = () => stripVTControlCharacters(raw).replaceAll('\r', '');
  const waitFor = async (wanted: string | RegExp) => {
    const endOfMatch = () => {
      const rest = text().slice(seen);
      const found = typeof wanted === 'string' ? rest.includes(wanted) && wanted : wanted.exec(rest)?.[0];
      return found ? rest.indexOf(found) + found.length : 0;
    };
    // As long as a cold build may take.
    await vi.waitUntil(() => endOfMatch() || child.stdout?.closed, { timeout: 200_000, interval: 20 }).catch(() => {});
    const end = endOfMatch();
    if (!end) throw new Error(`the terminal never showed ${wanted}:\n${text().slice(seen)}`);
    seen += end;
    return text().slice(seen - end, seen);
  };
  return {
    waitFor,
    text,
    exitCode,
    raw: () => raw,
    type: (typed) => void keys.write(typed),
    answer: (question, typed) => waitFor(question).then(() => void keys.write(typed)),
    resize: (columns, rows) => void sizes.write(`${columns} ${rows}\n`),
  };
}

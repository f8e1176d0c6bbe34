import { addAbortSignal, type Duplex, Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { EnvironmentError } from '../errors.ts';
import { readingFrames, splitFrames, toFrames } from './containers/frames.ts';
import { withLimit } from './containers/open-files.ts';
import { endWithProcess } from './containers/stream-end.ts';

export interface CommandOptions {
  /** Passed with the command, so it is never part of the container or of an image made from it. */
  env?: Record<string, string>;
  user?: string;
  cwd?: string;
  signal: AbortSignal;
}

export interface ExecOptions extends CommandOptions {
  stdout: Writable;
  /** Default: the same as stdout. */
  stderr?: Writable;
  input?: Readable | Buffer | string;
  /** Pass on each piece of input as it comes. */
  isInputLive?: boolean;
}

export interface RunningCommand {
  stdin: Writable;
  exitCode: Promise<number>;
}

export interface Terminal extends RunningCommand {
  resize(columns: number, rows: number): Promise<void>;
}

// Each frame costs the container a process, so small pieces are gathered.
const FRAME_BYTES = 2 ** 20;
// The engine holds back the first key of its detach sequence, and by default that is the shell's Ctrl-P.
const UNLIKELY_KEYS = 'ctrl-^,ctrl-],ctrl-^';

export async function exec(container: Docker.Container, command: string[], options: ExecOptions): Promise<number> {
  const { input } = options;
  if (input === undefined) return (await open(container, command, options, { AttachStdin: false })).exitCode;
  const { stdin, exitCode } = await spawn(container, readingFrames(command), options);
  const source = input instanceof Readable ? input : Readable.from([input]);
  // A command may stop reading early, which its exit code tells. Only an input that cannot be read is our failure.
  const unreadable = new Promise<never>((_resolve, reject) => {
    source.on('error', (error) => error.name !== 'AbortError' && reject(error));
  });
  pipeline(toFrames(source, options.isInputLive ? 1 : FRAME_BYTES), stdin, { end: false }).catch(() => {});
  return Promise.race([exitCode, unreadable]).finally(() => stdin.destroy());
}

/** Starts a command whose standard input stays open. */
export function spawn(container: Docker.Container, command: string[], options: ExecOptions): Promise<RunningCommand> {
  return open(container, command, options, { AttachStdin: true });
}

export function openTerminal(container: Docker.Container, command: string[], options: ExecOptions): Promise<Terminal> {
  return open(container, command, options, { AttachStdin: true, Tty: true, DetachKeys: UNLIKELY_KEYS });
}

async function open(
  container: Docker.Container,
  command: string[],
  { env = {}, user, cwd, signal, stdout, stderr = stdout }: ExecOptions,
  streams: { AttachStdin: boolean; Tty?: boolean; DetachKeys?: string },
): Promise<Terminal> {
  signal.throwIfAborted();
  const Env = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const process = await container.exec({
    Cmd: await withLimit(container, command),
    Env,
    User: user,
    WorkingDir: cwd,
    AttachStdout: true,
    AttachStderr: true,
    ...streams,
  });
  const socket: Duplex = addAbortSignal(signal, await process.start({ hijack: true, stdin: true, Tty: streams.Tty }));
  void endWithProcess(socket, () => process.inspect().then(({ Running, ExitCode }) => Running || ExitCode === null));
  const output = streams.Tty ? pipeline(socket, stdout, { end: false }) : splitFrames(socket, stdout, stderr);
  const exitCode = output
    // Unread input resets the connection when the command ends; whether it did end is asked next.
    .catch((error: NodeJS.ErrnoException) => {
      signal.throwIfAborted();
      if (error.code !== 'ECONNRESET' && error.code !== 'EPIPE') throw error;
    })
    .then(() => exitCodeOf(process));
  // The caller may never ask, as with a standby run that is cancelled.
  exitCode.catch(() => {});
  return { stdin: socket, exitCode, resize: (w, h) => process.resize({ w, h }).then(() => {}) };
}

async function exitCodeOf(process: Docker.Exec): Promise<number> {
  for (let delay = 2; delay < 3000; delay *= 2) {
    const { Running, ExitCode } = await process.inspect();
    if (!Running && ExitCode !== null) return ExitCode;
    await sleep(delay);
  }
  throw new EnvironmentError('engine', 'the connection to the engine broke while a command was running');
}

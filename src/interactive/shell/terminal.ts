import path from 'node:path';
import { receiveArtifacts } from '../artifacts/receive.ts';
import { exec, openTerminal, type Terminal } from '../engine/exec.ts';
import type { Environment } from '../environment/environment.ts';
import { hasCode, messageOf } from '../errors.ts';
import { RESULTS, SCRIPTS, SYSTEM_PYTHON } from '../host/container-paths.ts';
import { Tail } from '../host/tail.ts';
import type { Session } from '../session/session.ts';
import { takeSnapshot } from '../snapshots/snapshot.ts';
import { watchTree } from './watch-tree.ts';

const OUTBOX = `${RESULTS}/keep`;
// What a shell reports for a command whose reader has gone.
const BROKEN_PIPE = 141;

/** Runs a command, or a shell, on this process's own input and output. Returns its exit status. */
export async function attachShell(session: Session, environment: Environment, words: string[]): Promise<number> {
  const { stdin, stdout, stderr } = process;
  // A terminal has one output, so a command whose errors are redirected gets none.
  const isTerminal = stdin.isTTY && stdout.isTTY && (stderr.isTTY || words.length === 0);
  if (session.options.ref === undefined) syncEdits(session, environment).catch(() => {});
  const status = await (isTerminal ? runOnTerminal : runOnPipes)(environment, words.length > 0 ? words : ['bash']);
  await bringOutFiles(session, environment);
  return status;
}

async function runOnTerminal({ container, command }: Environment, words: string[]): Promise<number> {
  const { stdout } = process;
  const env = { ...command.env, CONTRACT_OUT: OUTBOX, TERM: 'xterm-256color' };
  // The engine takes a size only once the command runs, which is too late for one that asks at its start.
  const program = launch(words, `stty rows ${stdout.rows} columns ${stdout.columns}`);
  return driveTerminal(await openTerminal(container.handle, program, { ...command, env, stdout }));
}

async function runOnPipes({ container, command }: Environment, words: string[]): Promise<number> {
  const { stdin: input, stdout, stderr } = process;
  const reader = new AbortController();
  const onGone = (error: Error) => reader.abort(error);
  const env = { ...command.env, CONTRACT_OUT: OUTBOX };
  const signal = AbortSignal.any([command.signal, reader.signal]);
  stdout.on('error', onGone);
  try {
    const streams = { input, isInputLive: true, stdout, stderr };
    return await exec(container.handle, launch(words), { ...command, ...streams, env, signal });
  } catch (error) {
    if (hasCode(reader.signal.reason, 'EPIPE')) return BROKEN_PIPE;
    throw error;
  } finally {
    stdout.off('error', onGone);
  }
}

/** The engine reports a missing program as its own failure; a shell gives the usual message and status. */
function launch(words: string[], first = ':'): string[] {
  return ['sh', '-c', `${first}; mkdir -p "$CONTRACT_OUT" && exec "$@"`, 'sh', ...words];
}

async function driveTerminal(terminal: Terminal): Promise<number> {
  const { stdin, stdout } = process;
  const resize = () => terminal.resize(stdout.columns, stdout.rows).catch(() => {});
  stdout.on('resize', resize);
  // Raw, so that Ctrl-C reaches the program in the container and not us.
  stdin.setRawMode(true).pipe(terminal.stdin);
  try {
    return await terminal.exitCode;
  } finally {
    stdout.off('resize', resize);
    stdin.unpipe(terminal.stdin).setRawMode(false).pause();
  }
}

async function syncEdits({ project, cacheFolder, snapshot, emit }: Session, environment: Environment): Promise<void> {
  const context = { cacheFolder, signal: environment.command.signal };
  const first = await snapshot;
  let { tree } = first;
  const sync = async () => {
    const next = await takeSnapshot(project.directory, { ...context, exclude: [path.dirname(environment.folder)] });
    try {
      if (next.tree !== tree) await environment.sync(next);
      tree = next.tree;
    } finally {
      await next.dispose();
    }
  };
  const onError = (error: unknown) => emit({ type: 'notice', message: `An edit was not synced: ${messageOf(error)}` });
  await watchTree(first.root, context, sync, onError);
}

async function bringOutFiles({ emit }: Session, { container, command, folder }: Environment): Promise<void> {
  const { tar, received } = receiveArtifacts(folder, [OUTBOX]);
  const collect = [SYSTEM_PYTHON, '-E', '-S', `${SCRIPTS}/run/collect.py`, OUTBOX];
  const sending = exec(container.handle, collect, { ...command, cwd: '/', stdout: tar, stderr: new Tail() });
  const [{ files }] = await Promise.all([received, sending.finally(() => tar.end())]);
  if (files > 0)
    emit({ type: 'notice', message: `The files in $CONTRACT_OUT are now in ${path.join(folder, 'files')}` });
}

import path from 'node:path';
import { exec, openTerminal, type Terminal } from '../engine/exec.ts';
import { messageOf } from '../errors.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { Tail } from '../host/tail.ts';
import { RESULTS, SCRIPTS, SYSTEM_PYTHON } from '../provision/layout.ts';
import { receiveArtifacts } from './artifacts.ts';
import type { Environment } from './environment.ts';
import type { Session } from './session.ts';
import { watchTree } from './watch-tree.ts';

const OUTBOX = `${RESULTS}/keep`;

/** Runs a command, or a shell, on this process's own input and output. Returns its exit status. */
export async function attachShell(session: Session, environment: Environment, words: string[]): Promise<number> {
  const { container, command } = environment;
  const { stdin, stdout, stderr } = process;
  const isTerminal = stdin.isTTY && stdout.isTTY;
  const env = { ...command.env, CONTRACT_OUT: OUTBOX, ...(isTerminal && { TERM: 'xterm-256color' }) };
  // The engine reports a missing program as its own failure; a shell gives the usual message and status.
  const program = ['sh', '-c', 'mkdir -p "$CONTRACT_OUT" && exec "$@"', 'sh', ...(words.length > 0 ? words : ['bash'])];
  if (session.options.ref === undefined) syncEdits(session, environment).catch(() => {});

  const status = isTerminal
    ? await driveTerminal(await openTerminal(container.handle, program, { ...command, env, stdout }))
    : await exec(container.handle, program, { ...command, env, stdout, stderr, input: stdin, isInputLive: true });
  await bringOutFiles(session, environment);
  return status;
}

async function driveTerminal(terminal: Terminal): Promise<number> {
  const { stdin, stdout } = process;
  const resize = () => terminal.resize(stdout.columns, stdout.rows).catch(() => {});
  await resize();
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

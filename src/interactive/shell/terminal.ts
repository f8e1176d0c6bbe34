import { exec, openTerminal, type Terminal } from '../../engine/exec.ts';
import type { Environment } from '../../environment/environment.ts';
import { hasCode } from '../../errors.ts';
import { RESULTS } from '../../host/container-paths.ts';
import { quoteWord } from '../../host/quote.ts';
import { psqlVariables } from '../../services/servers/postgres.ts';

export const OUTBOX = `${RESULTS}/keep`;
const PROGRAMS = `${RESULTS}/bin`;
// What a shell reports for a command whose reader has gone.
const BROKEN_PIPE = 141;

/** Runs a command, or else bash, on this process's own input and output. Returns its exit status. */
export function runAttached(environment: Environment, words: string[]): Promise<number> {
  const { stdin, stdout, stderr } = process;
  // A terminal has one output, so a command whose errors are redirected gets none.
  const isTerminal = stdin.isTTY && stdout.isTTY && (stderr.isTTY || words.length === 0);
  return (isTerminal ? runOnTerminal : runOnPipes)(environment, words.length > 0 ? words : ['bash']);
}

async function runOnTerminal({ container, command, services }: Environment, words: string[]): Promise<number> {
  const { stdout } = process;
  const env = { ...command.env, CONTRACT_OUT: OUTBOX, TERM: 'xterm-256color' };
  // The engine takes a size only once the command runs, which is too late for one that asks at its start.
  const program = launch(words, services, `stty rows ${stdout.rows} columns ${stdout.columns}`);
  return driveTerminal(await openTerminal(container.handle, program, { ...command, env, stdout }));
}

async function runOnPipes({ container, command, services }: Environment, words: string[]): Promise<number> {
  const { stdin: input, stdout, stderr } = process;
  const reader = new AbortController();
  const onGone = (error: Error) => reader.abort(error);
  const env = { ...command.env, CONTRACT_OUT: OUTBOX };
  const signal = AbortSignal.any([command.signal, reader.signal]);
  stdout.on('error', onGone);
  try {
    const streams = { input, isInputLive: true, stdout, stderr };
    return await exec(container.handle, launch(words, services), { ...command, ...streams, env, signal });
  } catch (error) {
    if (hasCode(reader.signal.reason, 'EPIPE')) return BROKEN_PIPE;
    throw error;
  } finally {
    stdout.off('error', onGone);
  }
}

/** The engine reports a missing program as its own failure; a shell gives the usual message and status. */
function launch(words: string[], services: Environment['services'], first = ':'): string[] {
  const prepare = `${first}; mkdir -p "$CONTRACT_OUT" ${PROGRAMS}; printf %s "$1" >${PROGRAMS}/psql; chmod +x ${PROGRAMS}/psql`;
  return ['sh', '-c', `${prepare}; shift; PATH=${PROGRAMS}:$PATH; exec "$@"`, 'sh', psqlScript(services), ...words];
}

/** Plain `psql` reaches the suite's database. Its variables are not the shell's, or tests would see what CI's do not. */
function psqlScript(services: Environment['services']): string {
  const defaults = Object.entries(psqlVariables(services)).map(
    ([name, value]) => `[ -n "$${name}" ] || export ${name}=${quoteWord(value, 'linux')}\n`,
  );
  return `#!/bin/sh\n${defaults.join('')}exec /usr/local/bin/psql "$@"\n`;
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

import path from 'node:path';
import type { Assignment, Command } from 'unbash';
import { ENV_FILE, isKnown, quoteForUser } from '../steps/markers.ts';
import type { Call, RunnerState, Variables } from '../steps/state.ts';
import { LIMITS } from '../syntax/limits.ts';
import { type Origin, Unreadable } from '../unread.ts';
import { expandCommand, expandWord, isHarmless, type Shell, targetOf } from './shell.ts';

/** Does what a command asks of the shell itself, or else returns the program that it calls. */
export function evaluateCommand(runner: RunnerState, command: Command, shell: Shell): Call | undefined {
  const words = expandCommand(command, shell);
  const [name, ...rest] = words;
  const redirects = command.redirects.filter((redirect) => !isHarmless(redirect, shell));
  const prefix = command.prefix.filter((node) => node.type === 'Assignment');
  if (redirects.length > 0) {
    const isExport = name === 'echo' && redirects.every((redirect) => targetOf(redirect, shell) === ENV_FILE);
    if (!isExport) throw new Unreadable(`${quoteForUser(words.join(' '))} has its input or output redirected`);
    assign(runner.env, rest.join(' '), shell.origin);
  } else if (name === undefined) {
    for (const assignment of prefix) setVariable(assignment, shell);
  } else if (name === 'export') {
    for (const text of rest) {
      assign(shell.env, shell.locals.has(text) ? `${text}=${shell.locals.get(text)}` : text, shell.origin);
    }
  } else if (name === 'cd' && rest.length === 1 && rest[0] && isKnown(rest[0]) && !rest[0].startsWith('-')) {
    shell.cwd = path.posix.resolve(shell.cwd, rest[0]);
  } else {
    const env = new Map(shell.env);
    for (const assignment of prefix) assign(env, expandWord(assignment, { ...shell, env }).join(''), shell.origin);
    return { words, env, cwd: shell.cwd, origin: shell.origin };
  }
  return undefined;
}

function setVariable(assignment: Assignment, shell: Shell): void {
  const text = expandWord(assignment, shell).join('');
  if (/^(PATH|IFS|CDPATH)$/.test(assignment.name)) throw new Unreadable(`it changes the shell's ${assignment.name}`);
  if (shell.env.has(assignment.name)) assign(shell.env, text, shell.origin);
  else shell.locals.set(assignment.name, text.slice(assignment.name.length + 1));
}

function assign(env: Variables, text: string, origin: Origin): void {
  const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new Unreadable(`${quoteForUser(text)} is not NAME=VALUE`);
  if (env.size >= LIMITS.variables)
    throw new Unreadable(`more than the limit of ${LIMITS.variables} variables are set`);
  env.set(name, { value, origin });
}

import path from 'node:path';
import { type Command, type CommandArgument, parse, type Redirection, type Statement } from 'unbash';
import { ENV_FILE, isKnown, quoteForUser, REPORT_FILE, TEMP, UNKNOWN, WORKSPACE } from '../syntax/markers.ts';
import { type Expander, expandArgument, expandText } from '../syntax/words.ts';
import { type Origin, reasonOf, Unreadable } from '../unread.ts';
import { readCommand } from './commands.ts';
import { noteUnread } from './hidden.ts';
import { isInert } from './inert.ts';
import type { Reading, Variables } from './state.ts';

/** The shell of one step. */
export interface Shell {
  env: Variables;
  /** Variables that are not exported. */
  locals: Map<string, string>;
  cwd: string;
  origin: Origin;
}

const RUNNER_VARIABLES = new Map([
  ['GITHUB_WORKSPACE', WORKSPACE],
  ['RUNNER_TEMP', TEMP],
  ['GITHUB_ENV', ENV_FILE],
  ['GITHUB_STEP_SUMMARY', REPORT_FILE],
  ['GITHUB_OUTPUT', REPORT_FILE],
]);

/** Follows a `run:` script command by command. What it cannot follow is recorded, and the rest is still read. */
export function readScript(reading: Reading, script: string, shell: Shell, lineAt: (offset: number) => number): void {
  const { commands, errors } = parse(script);
  if (errors?.[0]) throw new Unreadable(`the script is not valid bash: ${errors[0].message}`);
  for (const statement of commands) {
    shell.origin = { ...shell.origin, line: lineAt(statement.pos) };
    const chain = statement.command.type === 'AndOr' && !statement.command.operators.includes('||');
    for (const node of chain && statement.command.type === 'AndOr' ? statement.command.commands : [statement.command]) {
      const text = script.slice(node.pos, node.end);
      try {
        if (statement.background) throw new Unreadable(`${quoteForUser(text)} runs in the background`);
        readNode(reading, node, text, shell);
      } catch (error) {
        noteUnread(reading, { ...shell, words: [] }, text, reasonOf(error));
      }
    }
  }
}

function readNode(reading: Reading, node: Statement['command'], text: string, shell: Shell): void {
  if (node.type === 'Command') readSimple(reading, node, shell);
  else if (!onlyLooks(node, shell)) throw new Unreadable(`${quoteForUser(text)} is more than a plain command`);
}

function onlyLooks(node: Statement['command'], shell: Shell): boolean {
  if (node.type === 'Pipeline' || node.type === 'AndOr') return node.commands.every((part) => onlyLooks(part, shell));
  if (node.type !== 'Command') return false;
  return node.redirects.every((redirect) => isHarmless(redirect, shell)) && isInert(expandCommand(node, shell));
}

function readSimple(reading: Reading, command: Command, shell: Shell): void {
  const words = expandCommand(command, shell);
  const [name, ...rest] = words;
  const redirects = command.redirects.filter((redirect) => !isHarmless(redirect, shell));
  const prefix = command.prefix.filter((node) => node.type === 'Assignment');
  if (redirects.length > 0) {
    const isExport = name === 'echo' && redirects.every((redirect) => targetOf(redirect, shell) === ENV_FILE);
    if (!isExport) throw new Unreadable(`${quoteForUser(words.join(' '))} has its input or output redirected`);
    assign(reading.machine.env, rest.join(' '), shell.origin);
  } else if (name === undefined) {
    for (const assignment of prefix) setVariable(assignment, shell);
  } else if (name === 'export') {
    for (const text of rest) {
      assign(shell.env, shell.locals.has(text) ? `${text}=${shell.locals.get(text)}` : text, shell.origin);
    }
  } else if (name === 'cd' && rest.length === 1 && rest[0] && isKnown(rest[0]) && !rest[0].startsWith('-')) {
    shell.cwd = path.posix.resolve(shell.cwd, rest[0]);
  } else {
    const inner = { ...shell, env: new Map(shell.env) };
    for (const assignment of prefix) assign(inner.env, expand(assignment, inner).join(''), shell.origin);
    readCommand(reading, { words, env: inner.env, cwd: shell.cwd, origin: shell.origin });
  }
}

function setVariable(assignment: CommandArgument & { name: string }, shell: Shell): void {
  const text = expand(assignment, shell).join('');
  if (shell.env.has(assignment.name)) assign(shell.env, text, shell.origin);
  else shell.locals.set(assignment.name, text.slice(assignment.name.length + 1));
}

function assign(env: Variables, text: string, origin: Origin): void {
  const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new Unreadable(`${quoteForUser(text)} is not NAME=VALUE`);
  env.set(name, { value, origin });
}

function isHarmless(redirect: Redirection, shell: Shell): boolean {
  const target = targetOf(redirect, shell);
  return target === '/dev/null' || target === REPORT_FILE || (redirect.operator === '>&' && /^[12]$/.test(target));
}

function targetOf(redirect: Redirection, shell: Shell): string {
  const isOutput = redirect.type === 'Redirect' && !redirect.operator.startsWith('<');
  return isOutput && redirect.target ? expandText(redirect.target, expanderOf(shell)) : UNKNOWN;
}

function expandCommand(command: Command, shell: Shell): string[] {
  return [...(command.name ? [command.name] : []), ...command.args].flatMap((word) => expand(word, shell));
}

const expand = (word: CommandArgument, shell: Shell) => expandArgument(word, expanderOf(shell));

function expanderOf(shell: Shell): Expander {
  return {
    variable: (name) =>
      name === 'PWD' ? shell.cwd : (shell.env.get(name)?.value ?? shell.locals.get(name) ?? RUNNER_VARIABLES.get(name)),
    substitute: ({ commands }) => {
      const [first, ...others] = commands.map(({ command }) => command);
      const isPlain = first?.type === 'Command' && others.length === 0 && first.redirects.length === 0;
      const words = isPlain ? expandCommand(first, shell) : [];
      if (words.join(' ') === 'pwd') return shell.cwd;
      if (words[0] === 'dirname' && words[1] && isKnown(words[1])) return path.posix.dirname(words[1]);
      if (isPlain ? isInert(words) : commands.every(({ command }) => onlyLooks(command, shell))) return UNKNOWN;
      throw new Unreadable('a command inside $(...) is not read');
    },
  };
}

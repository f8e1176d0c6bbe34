import path from 'node:path';
import type { Command, CommandArgument, Redirection, Statement } from 'unbash';
import { ENV_FILE, isKnown, REPORT_FILE, TEMP, UNKNOWN, WORKSPACE } from '../syntax/markers.ts';
import { type Expander, expandArgument, expandText } from '../syntax/words.ts';
import { type Origin, Unreadable } from '../unread.ts';
import { isInert } from './inert.ts';
import type { Variables } from './state.ts';

/** The shell of one step, or of a script that it runs. */
export interface Shell {
  env: Variables;
  /** Variables that are not exported. */
  locals: Map<string, string>;
  /** `$0`, `$1` and so on. */
  positional: string[];
  cwd: string;
  origin: Origin;
  /** How many scripts deep it is. */
  depth: number;
}

export type ShellNode = Statement['command'];

const RUNNER_VARIABLES = new Map([
  ['GITHUB_WORKSPACE', WORKSPACE],
  ['RUNNER_TEMP', TEMP],
  ['GITHUB_ENV', ENV_FILE],
  ['GITHUB_STEP_SUMMARY', REPORT_FILE],
  ['GITHUB_OUTPUT', REPORT_FILE],
]);

export function expandCommand(command: Command, shell: Shell): string[] {
  return [...(command.name ? [command.name] : []), ...command.args].flatMap((word) => expandWord(word, shell));
}

export function expandWord(word: CommandArgument, shell: Shell): string[] {
  return /^"\$(@|\{@\})"$/.test(word.text) ? shell.positional.slice(1) : expandArgument(word, expanderOf(shell));
}

export function onlyLooks(node: ShellNode, shell: Shell): boolean {
  if (node.type === 'Pipeline' || node.type === 'AndOr') return node.commands.every((part) => onlyLooks(part, shell));
  if (node.type !== 'Command') return false;
  return node.redirects.every((redirect) => isHarmless(redirect, shell)) && isInert(expandCommand(node, shell));
}

export function isHarmless(redirect: Redirection, shell: Shell): boolean {
  const target = targetOf(redirect, shell);
  return target === '/dev/null' || target === REPORT_FILE || (redirect.operator === '>&' && /^[12]$/.test(target));
}

/** The file that a redirection writes. */
export function targetOf(redirect: Redirection, shell: Shell): string {
  const isOutput = redirect.type === 'Redirect' && !redirect.operator.startsWith('<');
  return isOutput && redirect.target ? expandText(redirect.target, expanderOf(shell)) : UNKNOWN;
}

function expanderOf(shell: Shell): Expander {
  return {
    variable: (name) => {
      if (name === 'PWD') return shell.cwd;
      if (name === '@' || name === '*') return shell.positional.slice(1).join(' ');
      if (/^\d$/.test(name)) return shell.positional[Number(name)] ?? '';
      return shell.env.get(name)?.value ?? shell.locals.get(name) ?? RUNNER_VARIABLES.get(name);
    },
    substitute: ({ commands }) => {
      const [first, ...others] = commands.map(({ command }) => command);
      const isPlain = first?.type === 'Command' && others.length === 0 && first.redirects.length === 0;
      const words = isPlain ? expandCommand(first, shell) : [];
      const [name, file = '', ...more] = words;
      if (words.join(' ') === 'pwd') return shell.cwd;
      if (name === 'dirname' && more.length === 0 && isKnown(file)) return path.posix.dirname(file);
      if (isPlain ? isInert(words) : commands.every(({ command }) => onlyLooks(command, shell))) return UNKNOWN;
      throw new Unreadable('a command inside $(...) is not read');
    },
  };
}

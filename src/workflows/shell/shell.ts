import path from 'node:path';
import type { Command, CommandArgument, Redirection, Statement } from 'unbash';
import { lookOf } from '../commands/checks.ts';
import { ENV_FILE, isKnown, REPORT_FILE, TEMP, UNKNOWN, WORKSPACE } from '../steps/markers.ts';
import type { Variables } from '../steps/state.ts';
import { type Origin, Unreadable } from '../unread.ts';
import { type Expander, expandArgument, expandText } from './words.ts';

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

/** As `lookOf`, for a pipeline or a list too. */
export function lookOfNode(node: ShellNode, shell: Shell): ReturnType<typeof lookOf> {
  if (node.type === 'Command') {
    return node.redirects.every((redirect) => isHarmless(redirect, shell))
      ? lookOf(expandCommand(node, shell))
      : undefined;
  }
  if (node.type !== 'Pipeline' && node.type !== 'AndOr') return undefined;
  const looks = node.commands.map((part) => lookOfNode(part, shell));
  if (looks.includes(undefined)) return undefined;
  if (node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation')) return 'check';
  const deciding = node.type === 'AndOr' && node.operators.at(-1) === '||' ? looks.slice(-1) : looks;
  return deciding.includes('check') ? 'check' : 'harmless';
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
      if (isPlain ? lookOf(words) : commands.every(({ command }) => lookOfNode(command, shell))) return UNKNOWN;
      throw new Unreadable('a command inside $(...) is not read');
    },
  };
}

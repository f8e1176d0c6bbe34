import { type CommandArgument, type ParsedScript, parse, type Word, type WordPart } from 'unbash';
import { quoteWord } from '../../host/quote.ts';
import { quoteForUser, UNKNOWN } from '../steps/markers.ts';
import { refuseLongText } from '../syntax/limits.ts';
import { Unreadable } from '../unread.ts';

export interface Expander {
  variable(name: string): string | undefined;
  /** The output of `$(...)`. */
  substitute(script: ParsedScript): string;
}

/** The arguments that bash would make of a word. */
export function expandArgument(word: CommandArgument, expander: Expander): string[] {
  if (word.type === 'Assignment') {
    if (word.value.type !== 'Word' || word.append || word.index)
      throw new Unreadable('shell arrays and += are not read');
    return [`${word.name}=${expandText(word.value, expander)}`];
  }
  if (!word.parts || word.text.startsWith('~')) return [expandText(word, expander)];
  const fields: (string | undefined)[] = [undefined];
  for (const part of word.parts) {
    const text = expandPart(part, expander);
    const splits = part.type.endsWith('Expansion');
    for (const [index, piece] of (splits ? text.split(/[ \t\n]+/) : [text]).entries()) {
      if (index > 0) fields.push(undefined);
      // Which files a wildcard matches is known only on the runner.
      const isPattern = (splits || part.type === 'Glob') && /[*?]/.test(piece);
      if (piece || !splits) fields.push(refuseLongText((fields.pop() ?? '') + (isPattern ? UNKNOWN : piece)));
    }
  }
  return fields.filter((field) => field !== undefined);
}

/** A word where bash does not split it: a variable's value, or the target of a redirection. */
export function expandText(word: Word, expander: Expander): string {
  const home = word.text.startsWith('~') ? UNKNOWN : '';
  return home + (word.parts ? joinParts(word.parts, expander) : word.value);
}

/** The words of a command line, without expanding them. */
export function splitWords(text: string): string[] {
  const { commands, errors } = parse(`: ${text.replaceAll('\n', ' ')}`);
  const command = commands[0]?.command;
  if (errors?.length || commands.length > 1 || command?.type !== 'Command' || command.redirects.length > 0) {
    throw new Unreadable(`${quoteForUser(text)} is not a list of words`);
  }
  return command.args.map((word) => (word.type === 'Word' ? word.value : word.text));
}

export function joinWords(words: string[]): string {
  return words.map((word) => quoteWord(word, 'linux')).join(' ');
}

function joinParts(parts: readonly WordPart[], expander: Expander): string {
  return parts.reduce((text, part) => refuseLongText(text + expandPart(part, expander)), '');
}

function expandPart(part: WordPart, expander: Expander): string {
  if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted') return part.value;
  if (part.type === 'Glob' && !/[$`]/.test(part.text)) return part.value;
  if (part.type === 'DoubleQuoted') return joinParts(part.parts, expander);
  if (part.type === 'SimpleExpansion') return expander.variable(part.text.slice(1)) ?? UNKNOWN;
  if (part.type === 'ParameterExpansion' && !part.operation && !part.prefix && !part.index) {
    return expander.variable(part.parameter) ?? UNKNOWN;
  }
  if (part.type === 'CommandExpansion' && part.script && !part.script.errors?.length) {
    return expander.substitute(part.script);
  }
  throw new Unreadable(`the expansion ${quoteForUser(part.text)} is not read`);
}

import { parseArgs } from 'node:util';

export interface Option {
  /** With its dashes. */
  name: string;
  value: string | undefined;
  /** Among the words. */
  index: number;
}

export interface CommandLine {
  options: Option[];
  operands: { value: string; index: number }[];
}

/** Splits a command's words, given the options (with their dashes) that take a value. */
export function parseOptions(words: string[], valued: readonly string[]): CommandLine {
  const options = Object.fromEntries(valued.map((name) => [name.replace(/^-+/, ''), { type: 'string' as const }]));
  const { tokens } = parseArgs({ args: words, options, strict: false, tokens: true });
  return {
    options: tokens.flatMap((token) => {
      if (token.kind !== 'option') return [];
      // pytest and uv read `-n=4` as `-n 4`.
      const value = token.inlineValue && !token.rawName.startsWith('--') ? token.value.replace(/^=/, '') : token.value;
      return { name: token.rawName, value, index: token.index };
    }),
    operands: tokens.filter((token) => token.kind === 'positional'),
  };
}

/** For a command such as `uv run`, whose first operand starts another command. */
export function parseWrapper(words: string[], valued: readonly string[]): { options: Option[]; command: string[] } {
  const { options, operands } = parseOptions(words, valued);
  const start = operands[0]?.index ?? words.length;
  return { options: options.filter(({ index }) => index < start), command: words.slice(start) };
}

export function valuesOf(options: Option[], ...names: string[]): string[] {
  return options.filter(({ name }) => names.includes(name)).map(({ value }) => value ?? '');
}

export function hasOption(options: Option[], ...names: string[]): boolean {
  return valuesOf(options, ...names).length > 0;
}

export function wordsOf({ name, value }: Option): string[] {
  if (value === undefined) return [name];
  return name.startsWith('--') ? [`${name}=${value}`] : [name, value];
}

/** A list of names, written as one string. */
export const names = (text: string) => text.trim().split(/\s+/);

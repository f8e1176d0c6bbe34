import { COLLECTION_SETTINGS, ESSENTIAL_PLUGINS, FILTERS, LONG_FLAGS, SHORT_WITH_VALUE } from './options.ts';

/** The first argument that narrows the selection or prevents execution. What it misses, the events show. */
export function findFilter(args: readonly string[]): string | undefined {
  return listFilters(args)[0]?.argument;
}

/** A path, or an option as it was written with the option that it holds (`-xk` holds `-k`) and its value. */
export interface Argument {
  argument: string;
  option?: string;
  value?: string | undefined;
  /** The value is part of `argument`. */
  isAttached?: boolean;
}

export function listFilters(args: readonly string[]): Argument[] {
  return splitArguments(args).filter(({ option, value }) => option === undefined || narrows(option, value ?? ''));
}

export function splitArguments(args: readonly string[]): Argument[] {
  const split: Argument[] = [];
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] as string;
    if (argument === '--') continue;
    if (!/^-./s.test(argument)) {
      split.push({ argument });
      continue;
    }
    const { option, attached } = argument.startsWith('--') ? splitLong(argument) : splitShort(argument);
    const value = attached ?? (takesValue(option, args[index + 1]) ? args[++index] : undefined);
    split.push({ argument, option, value, isAttached: attached !== undefined });
  }
  return split;
}

interface Split {
  option: string;
  attached?: string | undefined;
}

function splitLong(argument: string): Split {
  const equals = argument.indexOf('=');
  return equals < 0
    ? { option: argument }
    : { option: argument.slice(0, equals), attached: argument.slice(equals + 1) };
}

/** The letter of a cluster that matters: the first that filters, or that takes the rest as its value. */
function splitShort(argument: string): Split {
  for (let index = 1; index < argument.length; index++) {
    const option = `-${argument[index]}`;
    if (FILTERS.has(option) || SHORT_WITH_VALUE.has(option)) {
      return { option, attached: argument.slice(index + 1).replace(/^=/, '') || undefined };
    }
  }
  return { option: argument };
}

function takesValue(option: string, next: string | undefined): boolean {
  // pytest expands @file wherever it stands, even in the place of a value.
  if (next === undefined || /^(@|-\D)/.test(next)) return false;
  if (!option.startsWith('--')) return SHORT_WITH_VALUE.has(option);
  return !LONG_FLAGS.has(option) && !/^[^=]*\.py(::|$)/.test(next);
}

function narrows(option: string, value: string): boolean {
  if (option === '-o' || option === '--override-ini') return COLLECTION_SETTINGS.has(value.replace(/=.*/s, '').trim());
  if (option === '-p') return ESSENTIAL_PLUGINS.has(value.trim());
  return FILTERS.has(option);
}

import { type Argument, splitArguments } from '../../runners/pytest/filters.ts';
import { NEVER_GREEN } from '../../runners/pytest/options.ts';
import { names } from '../shell/options.ts';

export interface PytestArguments {
  requiredSuite: string | undefined;
  marker: string | undefined;
  paths: string[];
  /** The words of each option that can change a result. */
  args: string[][];
  junit: string | undefined;
  /** Those of each option that can never give a green. */
  filters: string[][];
}

/** A suite has keys of its own for the first few. The rest only shape the output. */
const LEFT_OUT = names(`
  --required-suite -m --junitxml --junit-xml
  -r --tb --color --durations --durations-min --show-capture --verbosity --code-highlight
  -q --quiet -v --verbose -l --showlocals --no-header --disable-warnings
`);

/** Sorts pytest's arguments into the keys of a suite. Both sides of `drift` go through here. */
export function parsePytestArguments(words: string[]): PytestArguments {
  const all = splitArguments(words).flatMap(openCluster);
  const last = (...options: string[]) => all.findLast(({ option = '' }) => options.includes(option))?.value;
  const kept = all.filter(({ option }) => option !== undefined && !LEFT_OUT.includes(option));
  const isFilter = ({ option = '' }: Argument) => NEVER_GREEN.includes(option);
  return {
    requiredSuite: last('--required-suite'),
    marker: last('-m')?.trim() || undefined,
    paths: all.filter(({ option }) => option === undefined).map(({ argument }) => argument),
    args: kept.filter((item) => !isFilter(item)).map(wordsOf),
    junit: last('--junitxml', '--junit-xml'),
    filters: kept.filter(isFilter).map(wordsOf),
  };
}

/** `-xvn4` is `-x`, `-v` and `-n 4`. */
function openCluster(item: Argument): Argument[] {
  const flags = /^-([xsvql]+)/.exec(item.argument)?.[1];
  if (!flags) return [item];
  const rest = `-${item.argument.slice(flags.length + 1)}`;
  const last =
    rest === '-' ? [] : [{ ...item, argument: rest, option: item.option === item.argument ? rest : item.option }];
  return [...[...flags].map((letter) => ({ argument: `-${letter}`, option: `-${letter}` })), ...last];
}

/** An option that we do not know may be a flag before a path, so the two are never joined. */
function wordsOf({ argument, option, value, isAttached }: Argument): string[] {
  if (value === undefined) return [argument];
  if (!isAttached) return [argument, value];
  return option?.length === 2 && argument.startsWith(option) ? [option, value] : [argument];
}

import { LONG_FLAGS, SHORT_WITH_VALUE } from '../../runners/pytest/options.ts';
import { names, type Option, parseOptions, valuesOf, wordsOf } from '../shell/options.ts';

export interface PytestArguments {
  requiredSuite: string | undefined;
  marker: string | undefined;
  paths: string[];
  /** What can change a result, with each long option as one word. */
  args: string[];
  junit: string | undefined;
  /** Filters that can never give a green. */
  filters: string[];
  /** Options that may or may not own the word after them. */
  ambiguous: string[];
}

const OWN = names('--required-suite -m --junitxml --junit-xml');
const DISPLAY_VALUED = names('-r --tb --color --durations --durations-min --show-capture --verbosity --code-highlight');
const DISPLAY = [...DISPLAY_VALUED, ...names('-q --quiet -v --verbose -l --showlocals --no-header --disable-warnings')];
const FILTERS = names('-k --deselect --lf --last-failed --sw --stepwise --collect-only --co');
const VALUED = [
  ...OWN,
  ...DISPLAY_VALUED,
  ...SHORT_WITH_VALUE,
  ...names(`
    --deselect --ignore --ignore-glob --maxfail --basetemp --rootdir --confcutdir --override-ini
    --import-mode --capture --log-level --log-cli-level --log-file --doctest-glob --numprocesses --dist --timeout
    --cov-report --cov-config --cov-fail-under --cov-context --reruns --reruns-delay --asyncio-mode --ds
  `),
];
const FLAGS = [...LONG_FLAGS, ...names('-x -s --pyargs --create-db --reuse-db --no-migrations')];

/** Sorts pytest's arguments into the keys of a suite. Both sides of `drift` go through here. */
export function parsePytestArguments(given: string[]): PytestArguments {
  const words = attachCoverageSource(given);
  const { options, operands } = parseOptions(words, VALUED);
  const isListed = ({ name }: Option) => [VALUED, FLAGS, DISPLAY, FILTERS].some((list) => list.includes(name));
  const unlisted = options.filter((option) => !isListed(option) && option.value === undefined);
  const owned = new Map<Option, string>();
  for (const option of unlisted) {
    const next = operands.find(({ index }) => index === option.index + 1);
    if (next) owned.set(option, next.value);
  }
  // The letters after an unlisted short option may be its value, so such a word stays whole.
  const whole = new Set(unlisted.filter(({ name }) => !name.startsWith('--')).map(({ index }) => index));
  const kept = options.filter((option, at) =>
    whole.has(option.index)
      ? options[at + 1]?.index !== option.index
      : ![OWN, DISPLAY, FILTERS].some((list) => list.includes(option.name)),
  );
  const ownedAt = [...owned.keys()].map(({ index }) => index + 1);
  const plain = options.filter(({ index }) => !whole.has(index));
  return {
    requiredSuite: valuesOf(plain, '--required-suite').at(-1),
    marker: valuesOf(plain, '-m').at(-1)?.trim() || undefined,
    paths: operands.filter(({ index }) => !ownedAt.includes(index)).map(({ value }) => value),
    args: kept.flatMap((option) => [
      ...(whole.has(option.index) ? words.slice(option.index, option.index + 1) : wordsOf(option)),
      ...(ownedAt.includes(option.index + 1) ? words.slice(option.index + 1, option.index + 2) : []),
    ]),
    junit: valuesOf(plain, '--junitxml', '--junit-xml').at(-1),
    filters: plain.filter(({ name }) => FILTERS.includes(name)).map((option) => wordsOf(option).join(' ')),
    ambiguous: [...owned].map(([{ name }, value]) => `${name} ${value}`),
  };
}

/** The value of --cov is optional: it takes the next word unless that is an option. */
function attachCoverageSource(words: string[]): string[] {
  const isValue = (at: number) => words[at - 1] === '--cov' && words[at]?.startsWith('-') === false;
  return words.flatMap((word, at) => (isValue(at) ? [] : isValue(at + 1) ? `${word}=${words[at + 1]}` : word));
}

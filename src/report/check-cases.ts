import type { Case } from '../policy/types.ts';
import { groupByCause } from './causes.ts';
import { groupFailures } from './failures.ts';
import type { OnBase, SuiteResult } from './receipt.ts';
import { formatProblem } from './summary.ts';

const MAX_GROUPS = 8;

export const isFailing = ({ outcome }: Case) => outcome === 'failed' || outcome === 'error';

export function describeOnBase(base: OnBase | undefined, { notCompared }: SuiteResult): string {
  if (base === undefined || (base === 'absent' && notCompared)) return '';
  return base === 'failed' ? 'also on base' : 'new';
}

/** Like causes together. What the change broke comes before what the base has too. */
export function describeFailures(result: SuiteResult): string[] {
  const isOld = ({ base }: Case) => Number(base === 'failed');
  const failing = result.cases.filter(isFailing).sort((a, b) => isOld(a) - isOld(b));
  const groups = groupFailures(failing, ({ base }) => describeOnBase(base, result));
  return limited(groups, MAX_GROUPS, (problem) => formatProblem(problem));
}

/** They fail no job, so this is the only place where one hears of them. */
export function describeUnexecuted({ cases }: SuiteResult): string[] {
  const groups = groupByCause(
    cases
      .filter(({ outcome }) => ['skipped', 'xfailed', 'xpassed'].includes(outcome))
      .map(({ outcome, reason }) => ({ outcome, reason })),
    ({ outcome }) => outcome,
  ).sort((a, b) => b.length - a.length);
  const lines = groups
    .slice(0, MAX_GROUPS)
    .map((group) => `${group.length} ${group[0].outcome}: ${group[0].reason || 'no reason given'}`);
  const rest = groups.slice(MAX_GROUPS);
  return [
    ...lines,
    ...(rest.length > 0 ? [`${rest.flat().length} more, for ${counted(rest.length, 'other reason')}`] : []),
  ];
}

/** As in "120 passed, 3 skipped". */
export function countCases({ cases }: SuiteResult): string {
  const counts = new Map<string, number>();
  for (const each of cases) {
    const word = isFailing(each) ? 'failed' : each.outcome.replace('-', ' ');
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([word, count]) => `${count} ${word}`)
    .join(', ');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function limited<Item>(items: Item[], limit: number, show: (item: Item) => string): string[] {
  return [...items.slice(0, limit).map(show), ...(items.length > limit ? [`… and ${items.length - limit} more`] : [])];
}

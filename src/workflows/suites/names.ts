import { freshName } from './draft.ts';
import type { CiRun } from './runs.ts';

/** Words that `contract` would take for a command. */
const RESERVED = 'all run check hook list shell watch setup doctor init drift pin lock devcontainer clean help'.split(
  ' ',
);

/** Names each run after its required suite, else its job and what sets it apart there. */
export function nameRuns(runs: CiRun[]): [string, CiRun][] {
  const names = new Map<CiRun, string>();
  // A required suite cannot take another name, so those choose first.
  for (const run of runs.toSorted((first, second) => Number(!first.requiredSuite) - Number(!second.requiredSuite))) {
    const { workflow, job } = run.call.origin;
    const siblings = runs.filter(({ call }) => call.origin.workflow === workflow && call.origin.job === job);
    const variants = siblings.filter(({ call }) => call.position === run.call.position);
    const { marker } = run.suite;
    const hasOthers = siblings.length > variants.length && marker && /^\w+$/.test(marker);
    const isShared = runs.some(({ call }) => call.origin.job === job && call.origin.workflow !== workflow);
    const stem = workflow.replace(/\.ya?ml$/i, '');
    const wish =
      run.requiredSuite ??
      [
        ...(isShared && stem !== job ? [stem] : []),
        job,
        ...(hasOthers ? [marker] : []),
        ...variantOf(run, variants),
      ].join('-');
    names.set(run, freshName(wish, [...(run.requiredSuite ? ['all'] : RESERVED), ...names.values()]));
  }
  return runs.map((run) => [names.get(run) ?? '', run]);
}

/** The values of the matrix that this run has throughout and another has not. */
export function variantOf(run: CiRun, variants: CiRun[]): string[] {
  const differs = (other: CiRun, key: string, value: unknown) =>
    other.members.some(({ variant }) => variant.matrix[key] !== value);
  return Object.entries(run.members[0]?.variant.matrix ?? {})
    .filter(([key, value]) => typeof value !== 'object' && value !== '' && !/^(python|py$)/i.test(key))
    .filter(([key, value]) => !differs(run, key, value) && variants.some((other) => differs(other, key, value)))
    .map(([key, value]) => (/^(\d|true|false)$/.test(String(value)) ? `${key}-${value}` : String(value)));
}

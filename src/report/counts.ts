import prettyMs from 'pretty-ms';
import type { Receipt, SuiteResult } from './receipt.ts';

/** Why a suite is red though none of its cases is, by the code of its first problem. */
const CAUSES: Record<string, string> = {
  'module-skipped': 'a module was skipped whole',
  collection: 'a module could not be collected',
  deselected: 'some were deselected',
  filtered: 'a filter was given',
  optimized: 'assertions were turned off',
  'missing-obligation': 'an obligation has no case',
  'unmet-obligation': 'an obligation is not met',
  'exit-status': 'the test run itself failed',
  'no-events': 'a test run did not start',
  'nothing-selected': 'a test run selected nothing',
  unfinished: 'a test run did not finish',
  crashed: 'a worker crashed',
  'step-failed': 'a step failed',
  timeout: 'time ran out',
  'out-of-memory': 'memory ran out',
  interrupted: 'it was interrupted',
};

/** How much ran and passed. If that all looks green and the suite is not, it says why. */
export function describeCases(suite: SuiteResult): string {
  const { cases, steps, verdict, problems } = suite;
  if (verdict === 'collected') return count(cases.length, 'case');
  if (cases.length === 0 && steps.every(({ name }) => name === 'pytest')) return 'no cases';
  const [noun, results] =
    cases.length > 0 ? ['case', cases.map(({ outcome }) => outcome)] : ['step', steps.map(({ status }) => status)];
  const passed = results.filter((result) => result === 'passed').length;

  const allowed = new Set(suite.allowedSkips);
  const excused = cases.filter(({ id }) => allowed.has(id));
  const xfails = excused.filter(({ outcome }) => outcome !== 'skipped').length;
  const skips = allowed.size - xfails;
  const code = suite.exitCode !== 0 && passed + excused.length === results.length ? problems[0]?.code : undefined;
  return [
    `${passed} of ${count(results.length, noun)} passed`,
    skips > 0 && `${skips} allowed to skip`,
    xfails > 0 && `${xfails} allowed to xfail`,
    code && `but ${CAUSES[code] ?? `there is a "${code}" problem`}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeObligations({ obligations, verdict }: SuiteResult): string {
  if (obligations.length === 0) return '';
  const met = obligations.filter((obligation) => obligation.met).length;
  return verdict === 'collected'
    ? `${obligations.length} obligations`
    : `${met} of ${obligations.length} obligations met`;
}

/** Each base that was merged in, with its age. It names the suites unless all of them were. */
export function describeMerges({ suites, startedAt }: Receipt): string[] {
  const bases = new Map(suites.flatMap(({ mergedWith }) => (mergedWith ? [[mergedWith.commit, mergedWith]] : [])));
  return [...bases.values()].map(({ ref, commit, committedAt }) => {
    const labels = suites.filter(({ mergedWith }) => mergedWith?.commit === commit).map(({ label }) => label);
    const age = prettyMs(Math.max(1000, Date.parse(startedAt) - Date.parse(committedAt)), {
      compact: true,
      verbose: true,
    });
    const which = labels.length < suites.length ? `, for ${labels.join(', ')}` : '';
    return `Merged with ${ref} (${commit.slice(0, 7)}, ${age} old)${which}`;
  });
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

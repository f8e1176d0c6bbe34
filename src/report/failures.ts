import { describe } from '../policy/problems.ts';
import type { Case, Problem } from '../policy/types.ts';
import { groupByCause } from './causes.ts';
import type { SuiteResult } from './receipt.ts';

const MAX_NAMED = 3;

/** One problem for each cause: that of its first case, which then names the others. `noteOf` also keeps groups apart. */
export function groupFailures(cases: readonly Case[], noteOf: (failed: Case) => string = () => ''): Problem[] {
  const kindOf = (failed: Case) => [failed.outcome, failed.running, noteOf(failed)];
  return groupByCause(cases, kindOf).map((group) => {
    const note = noteOf(group[0]);
    const problem = describe.case(group[0]);
    const message = note ? `${problem.message} (${note})` : problem.message;
    return withOthers(
      { ...problem, message },
      group.slice(1).map(({ id }) => id),
    );
  });
}

/** A suite's problems with each cause once. Those of cases come from `cases`, since `problems` has only the first few. */
export function groupProblems({ problems, cases, allowedSkips }: SuiteResult): Problem[] {
  const allowed = new Set(allowedSkips);
  const faulty = cases.filter(({ id, outcome }) => outcome !== 'passed' && !allowed.has(id));
  return [...new Set(problems.map(({ code }) => code))].flatMap((code) => {
    const own = problems.filter((problem) => problem.code === code);
    const ofCases = faulty.filter(({ outcome }) => outcome === code);
    if (ofCases.length > 0) return groupFailures(ofCases).map((problem) => ({ ...problem, fix: own[0]?.fix }));
    return groupByCause(own, ({ subject, message }) => subject === undefined && message).map(([first, ...others]) =>
      withOthers(
        first,
        others.flatMap(({ subject }) => subject ?? []),
      ),
    );
  });
}

function withOthers(problem: Problem, others: string[]): Problem {
  if (others.length === 0) return problem;
  const named = [...others.slice(0, MAX_NAMED), ...(others.length > MAX_NAMED ? ['…'] : [])];
  return { ...problem, message: `${problem.message}\nThe same for ${others.length} more: ${named.join(', ')}` };
}

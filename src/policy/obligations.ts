import { describe } from './problems.ts';
import type { Case, Judgement, Problem, Rules, RunMode, Wording } from './types.ts';

/** An obligation is met when one of its cases passed and each of the others passed or was excused. */
export function checkObligations(
  rules: Rules,
  cases: readonly Case[],
  excused: ReadonlySet<string>,
  mode: RunMode,
  wording: Wording,
): { obligations: Judgement['obligations']; problems: Problem[] } {
  const seen = new Map<string, { proven: boolean; spoiled: boolean }>();
  for (const { id, outcome, contracts } of cases) {
    for (const name of contracts) {
      const state = seen.get(name) ?? { proven: false, spoiled: false };
      if (outcome === 'passed') state.proven = true;
      else if (!excused.has(id)) state.spoiled = true;
      seen.set(name, state);
    }
  }

  const names = new Set([...rules.contracts, ...(rules.policy === 'project' ? seen.keys() : [])]);
  const problems: Problem[] = [];
  const obligations = [...names].map((name) => {
    const state = seen.get(name);
    if (!state) problems.push(describe.missingObligation(name, wording));
    // A case that spoils an obligation has a problem of its own.
    else if (!state.proven && !state.spoiled) problems.push(describe.excusedObligation(name));
    return { name, met: state !== undefined && (mode.collectOnly || (state.proven && !state.spoiled)) };
  });
  return { obligations, problems: mode.filtered ? [] : problems };
}

import { settleCase } from './case-record.ts';
import { checkObligations } from './obligations.ts';
import { capProblems } from './problem-list.ts';
import { describe } from './problems.ts';
import { isAllowed, withLinesToPaste } from './skips.ts';
import type { Tally } from './tally.ts';
import type { Case, Judgement, Problem, Rules, RunMode, Wording } from './types.ts';

export interface Evidence {
  sessions: readonly Tally[];
  /** `partway`: more steps were to come, so nothing is missed yet. `interrupted`: and the last one was cut short. */
  extent: 'whole' | 'partway' | 'interrupted';
  /** For a problem that belongs to no session. */
  wording: Wording;
}

interface Findings {
  cases: Case[];
  excused: Set<string>;
  excusedModules: Set<string>;
  problems: Problem[];
}

/** A green needs positive proof of every selected case. An exit status can only take it away. */
export function judge(rules: Rules, { sessions, extent, wording }: Evidence, mode: RunMode): Judgement {
  const found: Findings = { cases: [], excused: new Set(), excusedModules: new Set(), problems: [] };
  const { cases, excused, problems } = found;
  const uniqueId = numberRepeats();
  const runsCases = (session: Tally) => mode.collectOnly || !session.dry;
  for (const session of sessions) {
    const before = problems.length;
    if (runsCases(session)) checkSelection(rules, session, mode, found);
    for (const problem of session.problems) problems.push(problem);
    // Where a known problem kept everything from running, a list of the cases would only hide it.
    const stoppedEarly =
      (problems.length > before || session.error !== undefined) &&
      [...session.records.values()].every((record) => !record.tornDown);
    if (extent !== 'interrupted') problems.push(...checkEnd(session, runsCases(session)));
    if (runsCases(session)) checkCases(rules, session, mode.collectOnly || stoppedEarly, uniqueId, found);
    if (session.status && problems.length === before && extent !== 'interrupted')
      problems.push(describe.status(session));
  }

  const { obligations, problems: unmet } = checkObligations(rules, cases, excused, mode, wording);
  if (extent === 'whole' && sessions.every((session) => session.collected || session.dry)) {
    const listing = sessions.find((session) => !runsCases(session) && (session.collected || !session.start?.byCommand));
    if (listing?.dry && cases.length === 0) problems.push(describe.filter(listing.dry, listing.wording));
    else problems.push(...unmet);
    if (cases.length > 0 && excused.size === cases.length) problems.push(describe.nothingPassed());
  }
  return {
    verdict: problems.length === 0 ? bestVerdict(mode) : 'failed',
    cases,
    obligations,
    allowedSkips: [...found.excusedModules, ...excused],
    problems: capProblems(withLinesToPaste(rules, problems)),
  };
}

function checkSelection(rules: Rules, session: Tally, mode: RunMode, { problems, excusedModules }: Findings): void {
  const { wording } = session;
  if (!mode.filtered) {
    for (const argument of session.filters) problems.push(describe.filter(argument, wording));
    for (const event of session.deselected) problems.push(describe.deselected(event, wording));
  }
  for (const module of session.modules) {
    if (isAllowed(rules, module)) excusedModules.add(module.id);
    else problems.push(describe.collector(module));
  }
  if (session.collected && session.records.size === 0) problems.push(describe.nothingSelected(rules, session, mode));
}

function checkEnd(session: Tally, mustCollect: boolean): Problem[] {
  if (!session.start) return [describe.neverStarted(session)];
  if (!session.collected && mustCollect) return [describe.unfinished('collection', session)];
  if (!session.finished) return [describe.unfinished('session', session)];
  return session.error === undefined ? [] : [describe.status(session)];
}

function checkCases(
  rules: Rules,
  session: Tally,
  expectsNoResults: boolean,
  uniqueId: (id: string) => string,
  found: Findings,
): void {
  for (const record of session.records.values()) {
    const { settled, excused } = settleCase(record, (report) => isAllowed(rules, report));
    settled.id = uniqueId(record.id);
    found.cases.push(settled);
    if (settled.outcome === 'passed' || (settled.outcome === 'not-run' && expectsNoResults && !settled.running))
      continue;
    if (excused) found.excused.add(settled.id);
    // A pattern is matched against the id that the session gave.
    else found.problems.push({ ...describe.case(settled), subject: record.id });
  }
}

/** Several sessions may run the same case, as tox does on each Python. */
export function numberRepeats(): (id: string) => string {
  const counts = new Map<string, number>();
  return (id) => {
    let unique = id;
    while (counts.has(unique)) {
      const count = (counts.get(id) as number) + 1;
      counts.set(id, count);
      unique = `${id} #${count}`;
    }
    counts.set(unique, 1);
    return unique;
  };
}

function bestVerdict(mode: RunMode): Judgement['verdict'] {
  if (mode.collectOnly) return 'collected';
  return mode.filtered ? 'partial' : 'passed';
}

import { outcomeOf } from './case-record.ts';
import type { TestEvent } from './events.ts';
import { checkObligations } from './obligations.ts';
import { describe } from './problems.ts';
import { type Tally, tallyEvents } from './tally.ts';
import type { Case, Judgement, Rules, RunMode } from './types.ts';

/** pytest's statuses for an internal error and a usage error, which no case explains. */
const OWN_ERRORS = new Set([3, 4]);

/** A green needs positive proof of every selected case. The exit status can only take it away. */
export function judge(rules: Rules, events: Iterable<TestEvent>, exitCode: number, mode: RunMode): Judgement {
  const tally = tallyEvents(rules, events, mode);
  const { problems } = tally;
  const status = exitCode || tally.status;
  if (tally.collected && status && OWN_ERRORS.has(status)) problems.add(describe.status(status));
  // Where a known problem kept everything from running, a list of the cases would only hide it.
  const stoppedEarly = !problems.isEmpty && [...tally.records.values()].every((record) => !record.tornDown);
  checkCompletion(tally, exitCode);
  const { cases, excused } = settleCases(tally, mode.collectOnly || stoppedEarly);
  const { obligations, problems: unmet } = checkObligations(rules, cases, excused, mode);

  if (tally.collected) {
    if (cases.length === 0) problems.add(describe.nothingSelected(rules, mode.filtered));
    else if (excused.size === cases.length) problems.add(describe.nothingPassed());
    for (const problem of unmet) problems.add(problem);
  }
  if (status && problems.isEmpty) problems.add(describe.status(status));

  return {
    verdict: problems.isEmpty ? bestVerdict(mode) : 'failed',
    cases,
    obligations,
    allowedSkips: [...tally.excusedModules, ...excused],
    problems: problems.toArray(),
  };
}

function checkCompletion({ started, collected, status, problems }: Tally, exitCode: number): void {
  if (!started) problems.add(describe.neverStarted(exitCode));
  else if (!collected) problems.add(describe.unfinished('collection', exitCode));
  else if (status === undefined) problems.add(describe.unfinished('session', exitCode));
}

function settleCases({ records, problems }: Tally, expectsNoResults: boolean): { cases: Case[]; excused: Set<string> } {
  const cases: Case[] = [];
  const excused = new Set<string>();
  for (const record of records.values()) {
    const outcome = outcomeOf(record);
    cases.push({ id: record.id, outcome, contracts: record.contracts });
    if (outcome === 'passed' || (outcome === 'not-run' && expectsNoResults)) continue;
    if (outcome === 'skipped' && !record.fault) excused.add(record.id);
    else problems.add(describe.case(record, outcome));
  }
  return { cases, excused };
}

function bestVerdict(mode: RunMode): Judgement['verdict'] {
  if (mode.collectOnly) return 'collected';
  return mode.filtered ? 'partial' : 'passed';
}

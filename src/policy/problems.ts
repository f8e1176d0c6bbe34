import type { Report } from './case-record.ts';
import type { EventOf } from './events.ts';
import type { Tally } from './tally.ts';
import type { Case, Outcome, Problem, Rules, RunMode, Wording } from './types.ts';

/** The wording of every problem. Scripts depend on the codes, which docs/policy.md lists. */
export const describe = {
  case({ id, outcome, phase, reason, file = fileOf(id), line, running }: Case): Problem {
    const isPlain = !phase || phase === 'call' || (phase === 'setup' && outcome !== 'error');
    const where = isPlain ? '' : ` in ${phase === 'subtest' ? 'a subtest' : phase}`;
    const what = running ? 'was still running when the run ended' : (VERBS[outcome] ?? 'failed');
    return { code: outcome, message: because(`${id} ${what}${where}`, reason), subject: id, reason, file, line };
  },

  stray: ({ id, outcome, reason }: Report): Problem => ({
    code: 'unknown-case',
    message: because(`${id} reported "${outcome}" but is not among the selected cases`, reason),
  }),

  deselected: ({ id, file, line }: EventOf<'deselected'>, { fixes }: Wording): Problem => ({
    code: 'deselected',
    message: `${id} belongs to the suite but was deselected`,
    fix: fixes.deselected,
    subject: id,
    file,
    line,
  }),

  collector({ id, outcome, reason, file = fileOf(id), line }: EventOf<'collector'>): Problem {
    const [code, what] =
      outcome === 'failed'
        ? ['collection', `collecting ${id || 'the tests'} failed`]
        : ['module-skipped', `${id} was skipped whole`];
    return { code, message: because(what, reason), subject: id, reason, file, line };
  },

  filter: (argument: string, { tool, fixes }: Wording): Problem => ({
    code: 'filtered',
    message: `${tool} was given ${argument}, which keeps it from running the whole suite`,
    fix: fixes.filtered,
  }),

  nothingSelected({ name, marker = name }: Rules, { start, wording }: Tally, mode: RunMode): Problem {
    const code = 'nothing-selected';
    if (start?.byCommand) {
      return { code, message: `a run of ${wording.tool} selected no case`, fix: 'Check its paths and filters.' };
    }
    return {
      code,
      message: `no case was selected${marker === false ? '' : ` by the marker "${marker}"`}`,
      fix: mode.filtered ? 'Widen the filter.' : 'Check the "marker" and "paths" of the suite.',
    };
  },

  nothingPassed: (): Problem => ({
    code: 'nothing-passed',
    message: 'no case passed: each one is an allowed skip or xfail',
  }),

  missingObligation: (name: string, { fixes }: Wording): Problem => ({
    code: 'missing-obligation',
    message: `no selected case proves the obligation "${name}"`,
    fix: fixes.missingObligation(name),
  }),

  excusedObligation: (name: string): Problem => ({
    code: 'unmet-obligation',
    message: `every case of the obligation "${name}" is an allowed skip or xfail, which proves nothing`,
  }),

  damaged: (what: string): Problem => ({ code: 'bad-events', message: `the record of the run is damaged: ${what}` }),

  neverStarted: (session: Tally): Problem => ended('no-events', session, ' before it looked for cases'),

  unfinished: (stage: 'collection' | 'session', session: Tally): Problem =>
    ended('unfinished', session, ` before its ${stage} was complete`),

  status: (session: Tally): Problem => ended('exit-status', session, ''),
};

const VERBS: Partial<Record<Outcome, string>> = {
  skipped: 'was skipped',
  xfailed: 'is an expected failure',
  xpassed: 'passed under an xfail mark',
  retried: 'passed only on a retry, after a failure',
  'not-run': 'was selected but never reported a result',
};

function ended(code: string, { wording: { tool, statusNames }, status, error }: Tally, when: string): Problem {
  if (error !== undefined) return { code, message: because(`${tool} stopped`, error) };
  const name = status && statusNames[status] ? ` (${statusNames[status]})` : '';
  const how = status === undefined ? '' : ` with status ${status}${name}`;
  return { code, message: `${tool} ended${how}${when}`, fix: `See ${tool}'s output.` };
}

function because(message: string, reason: string | undefined): string {
  return reason ? `${message}: ${reason}` : message;
}

function fileOf(id: string): string | undefined {
  return id.split('::', 1)[0] || undefined;
}

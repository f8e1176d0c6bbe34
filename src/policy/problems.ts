import type { CaseRecord, Report } from './case-record.ts';
import type { EventOf } from './events.ts';
import type { Outcome, Problem, Rules } from './types.ts';

/** The wording of every problem. Scripts depend on the codes, which docs/policy.md lists. */
export const describe = {
  case({ id, fault, called }: CaseRecord, outcome: Outcome): Problem {
    if (fault) return describeFault(fault, outcome);
    const what = called ? 'did not finish its teardown' : 'was selected but never reported a result';
    return { code: 'not-run', message: `${id} ${what}`, file: fileOf(id) };
  },

  stray: ({ id, outcome, reason }: Report): Problem => ({
    code: 'unknown-case',
    message: because(`${id} reported "${outcome}" but is not among the selected cases`, reason),
  }),

  deselected: ({ id, file, line }: EventOf<'deselected'>): Problem => ({
    code: 'deselected',
    message: `${id} belongs to the suite but was deselected`,
    fix: 'Only the marker may deselect. Look for a filter in addopts, or a pytest_collection_modifyitems hook.',
    file,
    line,
  }),

  collector({ id, outcome, reason, file = fileOf(id), line }: EventOf<'collector'>): Problem {
    return outcome === 'failed'
      ? { code: 'collection', message: because(`collecting ${id || 'the tests'} failed`, reason), file, line }
      : { code: 'module-skipped', message: because(`${id} was skipped whole`, reason), fix: SKIP_FIX, file, line };
  },

  filter: (argument: string): Problem => ({
    code: 'filtered',
    message: `pytest was given ${argument}, which keeps it from running the whole suite`,
    fix: 'Remove it from the arguments, addopts or PYTEST_ADDOPTS. The paths of a suite go under "paths".',
  }),

  optimized: (): Problem => ({
    code: 'optimized',
    message: 'Python ran with -O, which removes assert statements',
    fix: 'Unset PYTHONOPTIMIZE.',
  }),

  nothingSelected: ({ name, marker = name }: Rules, filtered: boolean): Problem => ({
    code: 'nothing-selected',
    message: `no case was selected${marker === false ? '' : ` by the marker "${marker}"`}`,
    fix: filtered ? 'Widen the filter.' : 'Check the "marker" and "paths" of the suite.',
  }),

  nothingPassed: (): Problem => ({ code: 'nothing-passed', message: 'every selected case was skipped' }),

  missingObligation: (name: string): Problem => ({
    code: 'missing-obligation',
    message: `no selected case proves the obligation "${name}"`,
    fix: `Mark a case of the suite with @pytest.mark.contract(${JSON.stringify(name)}).`,
  }),

  skippedObligation: (name: string): Problem => ({
    code: 'unmet-obligation',
    message: `every case of the obligation "${name}" was skipped, and an allowed skip proves nothing`,
  }),

  crash: (reason: string): Problem => ({ code: 'crashed', message: `an xdist worker crashed: ${reason}` }),

  damaged: (what: string): Problem => ({ code: 'bad-events', message: `the record of the run is damaged: ${what}` }),

  neverStarted: (status: number): Problem => ({
    code: 'no-events',
    message: `pytest ended with ${nameStatus(status)} and recorded nothing`,
    fix: "See pytest's output. Its configuration must load, and must not turn off contractbox_plugin.",
  }),

  unfinished: (stage: 'collection' | 'session', status: number): Problem => ({
    code: 'unfinished',
    message: `pytest ended with ${nameStatus(status)} before its ${stage} was complete`,
  }),

  status: (status: number): Problem => ({
    code: 'exit-status',
    message: `pytest ended with ${nameStatus(status)}`,
    fix: "See pytest's output.",
  }),
};

const SKIP_FIX = 'Provide what it needs, or excuse it with "allow_skips".';

const STATUS_NAMES: Record<number, string> = {
  2: 'interrupted',
  3: 'internal error',
  4: 'usage error',
  5: 'no tests collected',
};

const VERBS: Partial<Record<Outcome, string>> = {
  skipped: 'was skipped',
  xfailed: 'is an expected failure',
  xpassed: 'passed under an xfail mark',
  retried: 'passed only on a retry, after a failure',
};

function describeFault({ id, phase, reason, file = fileOf(id), line }: Report, outcome: Outcome): Problem {
  const isPlain = phase === 'call' || (phase === 'setup' && outcome !== 'error');
  const where = isPlain ? '' : ` in ${phase === 'subtest' ? 'a subtest' : phase}`;
  const message = because(`${id} ${VERBS[outcome] ?? 'failed'}${where}`, reason);
  return { code: outcome, message, fix: outcome === 'skipped' ? SKIP_FIX : undefined, file, line };
}

function because(message: string, reason: string | undefined): string {
  return reason ? `${message}: ${reason}` : message;
}

function fileOf(id: string): string | undefined {
  return id.split('::', 1)[0] || undefined;
}

function nameStatus(status: number): string {
  return `status ${status}${STATUS_NAMES[status] ? ` (${STATUS_NAMES[status]})` : ''}`;
}

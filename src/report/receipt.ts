import type { ContractError } from '../errors.ts';
import type { Case, Judgement, Problem } from '../policy/types.ts';

export const RECEIPT_FILE = 'receipt.json';

export type Verdict = Judgement['verdict'] | 'error' | 'not-covered' | 'incomplete';

export interface Phase {
  title: string;
  seconds: number;
}

/** How a failed step or case did on the base, with `--compare`. */
export type OnBase = 'passed' | 'failed' | 'absent';

export interface StepResult {
  name: string;
  /** `not-run`: an earlier step ended the run. `skipped`: its `if` was false. `cached`: it only installs, and its result was kept. */
  status: 'passed' | 'failed' | 'not-run' | 'skipped' | 'cached';
  exitCode?: number | undefined;
  seconds: number;
  /** Where a workflow defines it. */
  file?: string | undefined;
  line?: number | undefined;
  base?: OnBase | undefined;
}

/** The branch that the change was merged with. */
export interface MergedBase {
  ref: string;
  commit: string;
  /** When that commit was made. */
  committedAt: string;
}

/** What a suite ran on. */
export interface Provenance {
  /** `bootstrap`, or the image that was pulled. */
  base: string;
  /** Image ids, by what they served as. */
  images: Record<string, string>;
  versions: Record<string, string>;
  /** The version of each installed package, by toolchain and name. */
  packages: Record<string, Record<string, string>>;
  sources: Record<string, { repository: string | undefined; revision: string; verifiedFiles: number }>;
  /** The output of `go version -m`. */
  builds: Record<string, string>;
}

export interface SuiteResult extends Partial<Provenance> {
  name: string;
  /** The name, with the Python version where the suite runs on several. */
  label: string;
  python: string | undefined;
  verdict: Verdict;
  exitCode: number;
  /** An absolute folder. */
  artifacts: string;
  /** A job's combination of its matrix. */
  matrix?: Record<string, unknown>;
  /** The job has `continue-on-error`, so its failure does not fail the run. */
  allowedToFail?: boolean;
  /** Why `--compare` could not tell. */
  notCompared?: string;
  mergedWith?: MergedBase | undefined;
  steps: StepResult[];
  cases: Case[];
  obligations: Judgement['obligations'];
  allowedSkips: string[];
  problems: Problem[];
  /** Each way in which this run differs from CI. */
  differences: string[];
  /** Where the suite no longer agrees with the CI job that it mirrors. */
  drift: string[];
  artifactsLeftOut: number;
  phases: Phase[];
  seconds: number;
  /** The command that runs it again. */
  reproduce: string;
}

/** What `--json` prints, and what is kept beside the artifacts. */
export interface Receipt {
  format: 1;
  verdict: Verdict;
  exitCode: number;
  project: { name: string; directory: string; profile: 'own' | 'langbot' | 'none' };
  /** The Git tree that was tested, and the commit below it. */
  tree: string | undefined;
  head: string | undefined;
  engine: string | undefined;
  platform: string | undefined;
  startedAt: string;
  seconds: number;
  artifacts: string;
  /** What had to be made first. Empty in a warm run. */
  phases: Phase[];
  suites: SuiteResult[];
}

const WORST_FIRST: Verdict[] = ['error', 'failed', 'incomplete', 'partial', 'collected', 'passed'];

type Outcome = Pick<SuiteResult, 'verdict' | 'exitCode' | 'allowedToFail'>;

export function overallOf(suites: Outcome[]): Pick<Receipt, 'verdict' | 'exitCode'> {
  const counted = suites.map(countedAs);
  const verdict = WORST_FIRST.find((candidate) => counted.some((suite) => suite.verdict === candidate));
  if (!verdict) return { verdict: 'error', exitCode: 2 };
  // Not the highest status of all, or "incomplete" would hide a failure.
  return {
    verdict,
    exitCode: Math.max(...counted.filter((suite) => suite.verdict === verdict).map(({ exitCode }) => exitCode)),
  };
}

function countedAs(suite: Outcome): Outcome {
  if (suite.allowedToFail && suite.verdict === 'failed') return { verdict: 'passed', exitCode: 0 };
  return suite.verdict === 'not-covered' ? { verdict: 'incomplete', exitCode: 4 } : suite;
}

export function problemOf({ code, message, fix }: ContractError): Problem {
  return { code, message, fix };
}

/** An error until something better is known. */
export function emptyResult(
  subject: { name: string; label: string; python?: { version: string } | undefined },
  artifacts: string,
  reproduce: string,
): SuiteResult {
  return {
    name: subject.name,
    label: subject.label,
    python: subject.python?.version,
    verdict: 'error',
    exitCode: 3,
    artifacts,
    steps: [],
    cases: [],
    obligations: [],
    allowedSkips: [],
    problems: [],
    differences: [],
    drift: [],
    artifactsLeftOut: 0,
    phases: [],
    seconds: 0,
    reproduce,
  };
}

/** Keys whose values are our own words or the user's own paths, which programs depend on. */
const FIXED_KEYS = new Set([
  'verdict',
  'outcome',
  'status',
  'code',
  'base',
  'label',
  'python',
  'artifacts',
  'images',
  'reproduce',
]);

/** Masks secrets in every text that a test or a tool could have chosen. */
export function redactResult(result: SuiteResult, redact: (text: string) => string): void {
  const visit = (holder: Record<string, unknown>) => {
    for (const [key, value] of Object.entries(holder)) {
      if (FIXED_KEYS.has(key) || (holder === (result as object) && key === 'name')) continue;
      if (typeof value === 'string') holder[key] = redact(value);
      else if (value && typeof value === 'object') visit(value as Record<string, unknown>);
    }
  };
  visit(result as unknown as Record<string, unknown>);
}

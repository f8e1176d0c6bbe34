import type { PortableNames } from '../../artifacts/portable-names.ts';
import type { JobStatus, ListedJob } from '../../report/check-receipt.ts';
import type { SuiteResult } from '../../report/receipt.ts';
import type { GithubContext } from '../../workflows/select/github.ts';
import type { NeededJob, PlannedJob } from '../../workflows/select/planned-job.ts';
import type { Route, Stop } from '../../workflows/select/routes.ts';
import type { Workflow } from '../../workflows/syntax/workflow.ts';

/** One pass over the jobs, in the order of their `needs`. A pass that runs nothing takes each job to succeed. */
export interface Walk {
  /** Why a job that is ready cannot run here. */
  obstacleOf(chosen: ChosenJob): Promise<string | undefined>;
  /** Undefined if this pass runs nothing. */
  perform(chosen: ChosenJob): Promise<Performed | undefined>;
  /** A workflow that a job calls. Undefined if there is no such file. */
  open(name: string): Promise<Workflow | undefined>;
  isLeftOut(job: Identity): boolean;
  platform(): Promise<string>;
  python: string | undefined;
  onDecided(decision: Decision): void;
  labels: PortableNames;
  /** How many more combinations the limit allows. */
  remaining: number;
}

/** A workflow as it was started or called. */
export interface Frame {
  workflow: Workflow;
  github: GithubContext;
  inputs: Record<string, unknown>;
  identify(id: string): Identity;
  /** The rest of the way to each job that was named. Undefined for all of them. */
  wanted: Stop[][] | undefined;
}

export interface Identity extends Pick<ListedJob, 'name' | 'label' | 'file' | 'line' | 'matrix'> {
  route: Route;
}

export interface ChosenJob extends PlannedJob, Pick<Identity, 'route'> {
  /** What selects only this combination. It is its label, unless that is no name for a folder. */
  address: string;
  isNamed: boolean;
  allowedToFail: boolean;
  /** Whether it reads outputs or artifacts of other jobs. */
  hasInputs: boolean;
  /** How what it needs differed from CI. */
  differences: string[];
}

export interface Performed {
  result: SuiteResult;
  outputs: Record<string, string>;
}

export interface Decision extends Identity, Pick<ListedJob, 'status' | 'reason'> {
  /** Unless it was decided before its matrix or its runner was known. */
  chosen?: ChosenJob | undefined;
  result?: SuiteResult | undefined;
}

/** What became of a job, over all its combinations. */
export interface Outcome extends NeededJob {
  /** `all` of it ran, or `part`. `none`: its result is only assumed. `later`: it would run, and this pass runs nothing. */
  known: 'all' | 'part' | 'none' | 'later';
  decisions: Decision[];
}

const OUTCOMES: Record<JobStatus, Pick<Outcome, 'result' | 'known'>> = {
  runs: { result: 'success', known: 'later' },
  'not-covered': { result: 'success', known: 'none' },
  'ci-only': { result: 'success', known: 'none' },
  'left-out': { result: 'success', known: 'none' },
  invalid: { result: 'failure', known: 'all' },
  skipped: { result: 'skipped', known: 'all' },
  'not-started': { result: 'skipped', known: 'all' },
};

/** The outcome of a job that has not run. */
export function decide(walk: Walk, job: Identity & Partial<Decision>, status: JobStatus, reason?: string): Outcome {
  const decision = { ...job, status, reason };
  walk.onDecided(decision);
  return { ...OUTCOMES[status], outputs: {}, decisions: [decision] };
}

/** Of a matrix, or of a called workflow. As on GitHub, an empty output does not replace another. */
export function combine(parts: Outcome[]): Outcome {
  const decisions = parts.flatMap((part) => part.decisions);
  const results = parts.map((part) => part.result);
  const result = (['failure', 'success'] as const).find((each) => results.includes(each)) ?? 'skipped';
  const outputs = parts.flatMap((part) => Object.entries(part.outputs)).sort(([, a], [, b]) => +!!a - +!!b);
  return {
    result,
    outputs: Object.fromEntries(outputs),
    decisions,
    known: result === 'failure' ? 'all' : knownOf(parts),
  };
}

function knownOf(parts: Outcome[]): Outcome['known'] {
  const missing = parts.filter(({ known }) => known === 'none');
  const isOmitted = ({ status }: Decision) => status === 'ci-only' || status === 'left-out';
  if (missing.length === parts.length || missing.some(({ decisions }) => !decisions.every(isOmitted))) return 'none';
  if (parts.some(({ known }) => known === 'later')) return 'later';
  return parts.every(({ known }) => known === 'all') ? 'all' : 'part';
}

import type { NeededJob } from '../../workflows/select/planned-job.ts';
import type { ExpressionScope } from '../../workflows/syntax/evaluate.ts';
import type { Job } from '../../workflows/syntax/shapes.ts';
import { needsOf, type Workflow } from '../../workflows/syntax/workflow.ts';
import type { Outcome } from './walk.ts';

/** Group 1 is a job's id, unless all are read. Group 2 is there if its outputs are. */
const READS_NEEDS = /\bneeds(?:(?:\.|\[')([\w-]+)(?:'\])?|\.\*|\[|\s*\))(\.outputs)?/gi;
const DOWNLOADS = /download-artifact/i;

/** What the jobs before a job mean for it. */
export interface Earlier {
  needs: Record<string, NeededJob>;
  /** GitHub's status functions look at every job before it, however far back. */
  status: NonNullable<ExpressionScope['status']>;
  /** The job that gives that status. */
  cause: string | undefined;
  /** Why it cannot run: it reads the results of a job that did not run here. */
  missing: string | undefined;
  /** A job that has yet to run, and whose outputs decide what this one is. */
  awaited: string | undefined;
  hasInputs: boolean;
  differences: string[];
}

/** These jobs, and all that they need. */
export function withNeeds(workflow: Workflow, ids: string[]): Set<string> {
  const all = new Set(ids);
  for (const id of all) for (const need of needsOf(workflow, id)) all.add(need);
  return all;
}

/** `calledText` is the workflow that the job calls, if any. */
export function assessEarlier(job: Job, direct: string[], outcomes: Map<string, Outcome>, calledText = ''): Earlier {
  const ids = [...outcomes.keys()];
  const having = (key: 'result' | 'known', value: string) => ids.filter((id) => outcomes.get(id)?.[key] === value);
  const readIn = (part: unknown, onlyOutputs: boolean) =>
    [...JSON.stringify(part).matchAll(READS_NEEDS)]
      .filter(([, , outputs]) => outputs || !onlyOutputs)
      .flatMap(([, named]) => direct.filter((id) => !named || id.toLowerCase() === named.toLowerCase()));
  const downloads = DOWNLOADS.test(JSON.stringify(job.steps) + calledText);
  const read = downloads ? ids : readIn(job, false);
  const deciding = readIn({ ...job, env: {}, steps: job.steps.map((step) => Object(step).with) }, true);
  const [[failed], [skipped]] = [having('result', 'failure'), having('result', 'skipped')];
  const absent = having('known', 'none').find((id) => read.includes(id));
  const needOf = ({ result, outputs }: Outcome) => ({ result, outputs });
  return {
    needs: Object.fromEntries(direct.map((id) => [id, needOf(outcomes.get(id) as Outcome)])),
    status: failed ? 'failure' : skipped ? 'skipped' : 'success',
    cause: failed ?? skipped,
    missing: absent && `it uses the results of ${absent}, which did not run here in full`,
    awaited: having('known', 'later').find((id) => deciding.includes(id)),
    hasInputs: (downloads && ids.length > 0) || readIn(job, true).length > 0,
    differences: [
      ...having('known', 'none').map((id) => `${id} did not run here, and the jobs that need it take it to pass`),
      ...having('known', 'part')
        .filter((id) => read.includes(id))
        .map((id) => `only some of ${id} ran here, so the jobs that read its results get only those`),
    ],
  };
}

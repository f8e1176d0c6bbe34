import type { Config } from '../../project/schema.ts';
import type { JobReading } from '../read-job.ts';
import { variantOf } from '../suites/names.ts';
import type { CiRun } from '../suites/runs.ts';
import { acknowledgementOf } from '../unread.ts';
import { type DriftFinding, missingFinding, unreadFinding } from './findings.ts';

export const REQUIRED = '--required-suite';

/** The required suites of a job that the configuration lacks, and the steps that may hide one. */
export function findMissingSuites(config: Config, job: JobReading, mirrored: Set<CiRun>): DriftFinding[] {
  const lacking = job.runs.flatMap(({ requiredSuite: name, call }) =>
    name === undefined || Object.hasOwn(config.suites, name)
      ? []
      : missingFinding(`the required suite "${name}"`, call.origin, acknowledgementOf(`suite ${name}`, name)),
  );
  const hiding = job.runs
    .filter((run) => run.call.hiddenBy?.includes(REQUIRED) && !mirrored.has(run))
    .flatMap(({ unread, call }) => unread.filter((step) => step.acknowledgement === call.origin.acknowledgement));
  return [...lacking, ...hiding.map((step) => unreadFinding(undefined, step))];
}

/** The other forms that a matrix gives to a command that some suite mirrors. */
export function findMissingVariants({ runs }: JobReading, mirrored: Set<CiRun>): DriftFinding[] {
  return runs.flatMap((run) => {
    const variants = runs.filter(
      ({ position, requiredSuite }) => position === run.position && requiredSuite === run.requiredSuite,
    );
    if (mirrored.has(run) || !variants.some((variant) => mirrored.has(variant))) return [];
    const { origin } = run.call;
    const values = variantOf(run, variants).join(', ') || JSON.stringify(run.combinations[0]);
    const acknowledgement = acknowledgementOf(`matrix of ${origin.job}`, values);
    return missingFinding(`the job "${origin.job}" also with ${values}`, origin, acknowledgement);
  });
}

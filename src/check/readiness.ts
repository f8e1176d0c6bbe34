import { Interrupted } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { type JobRunnable, jobRunnable, whyNotCovered } from '../jobs/job.ts';
import { commandLine } from '../run/reproduce.ts';
import { requireDockerConsent } from '../session/consent.ts';
import type { Choice } from './choose/choose.ts';
import type { ChosenJob } from './choose/walk.ts';
import type { JobOptions } from './job-options.ts';

const NEEDS_CONSENT =
  'it uses Docker, which gives it control of the engine. If you trust this checkout, add --allow-docker';

/** Why a job cannot run here. It may ask for consent, and needs no engine. */
export function obstacleOf(choice: Choice, job: ChosenJob, options: JobOptions): Promise<string | undefined> {
  const { session } = choice;
  return session.once(`obstacle ${keyOf(job)}`, async () => {
    const reason = await whyNotCovered(session, job);
    if (reason) return reason;
    return requireDockerConsent(session, (await runnableOf(choice, job, options)).plan).then(
      () => undefined,
      (error) => (error instanceof Interrupted ? Promise.reject(error) : NEEDS_CONSENT),
    );
  });
}

export function runnableOf({ session, change }: Choice, job: ChosenJob, options: JobOptions): Promise<JobRunnable> {
  const reproduce = commandLine(session, ['check', job.address], options);
  return session.once(`runnable ${keyOf(job)}`, () =>
    jobRunnable(session, job, { change, reproduce, merge: change.merged }),
  );
}

/** The pass that runs a job reuses what the preview found, unless the jobs before it gave it other values. */
function keyOf({ label, contexts }: ChosenJob): string {
  return digestOf(label, contexts);
}

import { createSuiteFolder } from '../artifacts/run-folder.ts';
import { Interrupted } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { jobRunnable, whyNotCovered } from '../jobs/job.ts';
import { emptyResult, problemOf, type SuiteResult } from '../report/receipt.ts';
import { commandLine } from '../run/reproduce.ts';
import { run } from '../run/run.ts';
import { widthOf } from '../run/suites.ts';
import { connect } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { explain } from '../session/explain.ts';
import type { Choice } from './choose/choose.ts';
import type { ChosenJob, Decision, Performed } from './choose/walk.ts';
import { listed, preview } from './list.ts';
import type { JobOptions } from './options.ts';
import { createQueue } from './queue.ts';

const NEEDS_CONSENT = 'it controls the engine, and so its machine. If you trust this checkout, add --allow-docker';

/** Runs the chosen jobs side by side. Each selected job's decision then has a result. */
export async function runJobs(choice: Choice, folderOf: () => string, options: JobOptions): Promise<Decision[]> {
  const { session, change } = choice;
  const reproduce = (address: string) => commandLine(session, ['check', address], options);
  const once = <Result>(what: string, job: ChosenJob, work: () => Promise<Result>) =>
    session.once(`${what} ${digestOf(job.label, job.contexts)}`, work);
  const runnableOf = (job: ChosenJob) =>
    once('runnable', job, () =>
      jobRunnable(session, job, { change, reproduce: reproduce(job.address), merge: change.merged }),
    );
  const obstacleOf = (job: ChosenJob) =>
    once('obstacle', job, async () => {
      const reason = await whyNotCovered(session, job);
      if (reason) return reason;
      return requireDockerConsent(session, (await runnableOf(job)).plan).then(
        () => undefined,
        (error) => (error instanceof Interrupted ? Promise.reject(error) : NEEDS_CONSENT),
      );
    });

  // Mistakes are found and questions are asked before anything starts.
  const expected = await preview(choice, obstacleOf);
  for (const decision of expected) options.onJob?.(listed(decision));
  const isAlone = Boolean(options.names?.length) && expected.filter(({ status }) => status === 'runs').length === 1;
  const runFolder = folderOf();
  const queue = createQueue(session, widthOf(options));
  const perform = async (job: ChosenJob): Promise<Performed> => {
    const folder = createSuiteFolder(runFolder, job.label);
    try {
      const runnable = await runnableOf(job);
      const request = { folder, output: isAlone ? options.output : undefined, onFailure: options.onFailure };
      const result = await queue.add(job.label, async () => {
        session.signal.throwIfAborted();
        return run(session, runnable, request);
      });
      return { result, outputs: runnable.outputs() };
    } catch (error) {
      const failure = explain(error, session);
      const result = emptyResult(job, folder, reproduce(job.address));
      return { result: { ...result, exitCode: failure.exitCode, problems: [problemOf(failure)] }, outputs: {} };
    }
  };
  const decisions = await choice.walk({
    // The same failure comes again when the job is performed, and is then its result.
    obstacleOf: (job) => obstacleOf(job).catch(() => undefined),
    perform,
    platform: () =>
      connect(session).then(
        ({ platform }) => platform,
        () => `linux/${process.arch}`,
      ),
    onDecided: (decision) => options.onJob?.(listed(decision)),
  });
  queue.save();
  return decisions.map((decision) => {
    if (!listed(decision).selected) return decision;
    const { name, label, matrix, chosen } = decision;
    const result = decision.result ?? resultWithoutRun(decision, runFolder, reproduce(chosen?.address ?? label));
    const differences = [...result.differences, ...(chosen?.differences ?? [])];
    const details = { ...(matrix && { matrix }), ...(chosen?.allowedToFail && { allowedToFail: true }) };
    return { ...decision, result: { ...result, ...details, name, differences } };
  });
}

function resultWithoutRun(decision: Decision, runFolder: string, reproduce: string): SuiteResult {
  const { status, reason = '', file, line } = decision;
  return {
    ...emptyResult(decision, runFolder, reproduce),
    ...(status === 'invalid' ? { verdict: 'failed', exitCode: 1 } : { verdict: 'not-covered', exitCode: 4 }),
    problems: [{ code: status === 'invalid' ? 'workflow' : 'not-covered', message: reason, file, line }],
  };
}

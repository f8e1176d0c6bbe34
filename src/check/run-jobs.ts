import { createSuiteFolder } from '../artifacts/run-folder.ts';
import { emptyResult, problemOf, type SuiteResult } from '../report/receipt.ts';
import { commandLine } from '../run/reproduce.ts';
import { run } from '../run/run.ts';
import { widthOf } from '../run/suites.ts';
import { connect } from '../session/connect.ts';
import { explain } from '../session/explain.ts';
import type { Choice } from './choose/choose.ts';
import type { ChosenJob, Decision, Performed } from './choose/walk.ts';
import type { JobOptions } from './job-options.ts';
import { listed, preview } from './list.ts';
import { createQueue } from './queue.ts';
import { obstacleOf, runnableOf } from './readiness.ts';

/** Runs the chosen jobs side by side. Each selected job's decision then has a result. */
export async function runJobs(choice: Choice, folderOf: () => string, options: JobOptions): Promise<Decision[]> {
  const { session } = choice;
  const reproduce = (address: string) => commandLine(session, ['check', address], options);
  // Mistakes are found and questions are asked before anything starts.
  const expected = await preview(choice, (job) => obstacleOf(choice, job, options));
  for (const decision of expected) options.onJob?.(listed(decision));
  const isAlone = Boolean(options.names?.length) && expected.filter(({ status }) => status === 'runs').length === 1;
  const runFolder = folderOf();
  const queue = createQueue(session, widthOf(options));
  const perform = async (job: ChosenJob): Promise<Performed> => {
    const folder = createSuiteFolder(runFolder, job.label);
    try {
      const runnable = await runnableOf(choice, job, options);
      const request = { folder, output: isAlone ? options.output : undefined, onFailure: options.onFailure };
      const result = await queue.add(job, async () => {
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
    obstacleOf: (job) => obstacleOf(choice, job, options).catch(() => undefined),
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

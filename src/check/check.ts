import { createRunFolder } from '../artifacts/run-folder.ts';
import { tidyAfterRun } from '../cache/after-run.ts';
import { UsageError } from '../errors.ts';
import type { CheckReceipt } from '../report/check-receipt.ts';
import { overallOf } from '../report/receipt.ts';
import { writeReceipt } from '../run/suites.ts';
import { inSession } from '../session/session.ts';
import { type Choice, choose } from './choose/choose.ts';
import type { Decision } from './choose/walk.ts';
import { compareWithBase } from './compare.ts';
import type { JobOptions } from './job-options.ts';
import { baseOf, listed } from './list.ts';
import { runJobs } from './run-jobs.ts';

/** Runs the jobs of a pull request. It throws for wrong usage, a conflict or a refused workflow; all else is in the receipt. */
export function checkJobs(options: JobOptions = {}): Promise<CheckReceipt> {
  const start = performance.now();
  return inSession({ ...options, forJobs: true }, async (session) => {
    const choice = await choose(session, options);
    const { base } = choice.change;
    if (options.compare && !base) {
      throw new UsageError(
        'usage',
        '--compare needs a base, and this clone has neither upstream/HEAD nor origin/HEAD',
        {
          fix: 'Name the branch that your change is for: --base main',
        },
      );
    }
    let runFolder = '';
    const decisions = await runJobs(choice, () => (runFolder = createRunFolder(session)), options);
    if (options.compare && base) await compareWithBase(session, base, decisions, runFolder, options);
    const results = decisions.flatMap(({ result }) => result ?? []);
    const receipt = await writeReceipt(session, runFolder, results, start, {
      base: baseOf(choice.change),
      jobs: decisions.map(listed),
      problems: [],
      ...(await judgeOmissions(choice, decisions, options)),
      ...(session.signal.aborted && { verdict: 'error' as const, exitCode: 130 }),
    });
    await tidyAfterRun(session);
    return receipt;
  });
}

/** With no result to go by, the run is green only if CI itself would run nothing for this change. */
async function judgeOmissions(
  choice: Choice,
  decisions: Decision[],
  { names }: JobOptions,
): Promise<Partial<CheckReceipt>> {
  const incomplete = (message: string, fix?: string) =>
    ({
      verdict: 'incomplete',
      exitCode: 4,
      problems: [{ code: 'nothing-ran', message, fix }],
    }) satisfies Partial<CheckReceipt>;
  const results = decisions.flatMap(({ result }) => result ?? []);
  if (names?.length) {
    const key = ({ route }: Decision) => `${route.workflow}#${route.stops[0]?.id}`;
    const ran = new Set(decisions.filter(({ result }) => result).map(key));
    const omitted = choice.routes
      ?.map(({ workflow, stops }) => `${workflow}#${stops[0]?.id}`)
      .find((name) => !ran.has(name));
    const isGreen = results.length === 0 || overallOf(results).exitCode === 0;
    return omitted && isGreen ? incomplete(`${omitted} was named, and did not run`) : {};
  }
  if (results.length > 0) return {};
  if (!choice.hasPullRequestWorkflow) {
    return incomplete(
      'no workflow in .github/workflows starts on pull_request',
      'To describe tests yourself: contract init',
    );
  }
  if (decisions.some(({ status }) => status === 'ci-only' || status === 'left-out')) {
    return incomplete('none of the jobs that CI would start ran here');
  }
  const { base } = choice.change;
  const fix = 'To ignore `paths` filters: contract check --all';
  if (base && (await base.changedFiles()).length === 0) return incomplete(`nothing differs from ${base.ref}`, fix);
  return {
    verdict: 'passed',
    exitCode: 0,
    problems: [{ code: 'nothing-ran', message: 'CI would start no job for this change', fix }],
  };
}

import { emptyResult, type SuiteResult } from '../report/receipt.ts';
import { commandLine } from '../run/reproduce.ts';
import type { SuiteOptions } from '../run/suite.ts';
import type { Session } from '../session/session.ts';
import { fillText } from '../workflows/syntax/evaluate.ts';
import { reasonOf } from '../workflows/unread.ts';
import { choose } from './choose/choose.ts';
import type { ChosenJob } from './choose/walk.ts';
import { preview } from './list.ts';
import { runJobs } from './run-jobs.ts';

/** Suites that a LangBot checkout requires and the built-in profile lacks. Each runs as the job that names it. */
export async function runFromWorkflows(
  session: Session,
  runFolder: string,
  options: SuiteOptions,
): Promise<SuiteResult[]> {
  const { suites, pytestArgs, collectOnly } = options;
  const notCovered =
    (reason: string) =>
    (name: string): SuiteResult => ({
      ...emptyResult(
        { name, label: name },
        runFolder,
        commandLine(session, ['run', name], { program: options.program }),
      ),
      verdict: 'not-covered',
      exitCode: 4,
      problems: [{ code: 'not-covered', message: `the built-in profile lacks it, and ${reason}` }],
    });
  if (collectOnly || pytestArgs?.length) return suites.map(notCovered('its job takes no options for pytest'));
  const everyJob = await preview(await choose(session, { all: true }), async () => undefined);
  const jobs = everyJob.flatMap(({ chosen }) => chosen ?? []);
  const routes = jobs.filter((job) => suites.some((suite) => runsSuite(job, suite))).map(({ route }) => route);
  const decisions = await runJobs(await choose(session, { routes }), () => runFolder, options);
  const results = decisions.flatMap(({ result }) => result ?? []);
  const absent = suites.filter((suite) => !decisions.some(({ chosen }) => chosen && runsSuite(chosen, suite)));
  return [...results, ...absent.map(notCovered('no job of a pull request ran it'))];
}

function runsSuite({ job, contexts }: ChosenJob, suite: string): boolean {
  const names = (script: string) =>
    [...script.matchAll(/--required-suite[=\s]+["']?([\w-]+)/g)].map(([, name]) => name);
  return job.steps.some((step) => {
    const script = `${Object(step).run ?? ''}`;
    try {
      return names(fillText(script, { contexts })).includes(suite);
    } catch (error) {
      reasonOf(error);
      return names(script).includes(suite);
    }
  });
}

import { UsageError } from '../errors.ts';
import { jobRunnable, whyNotCovered } from '../jobs/job.ts';
import { commandLine } from '../run/reproduce.ts';
import type { Runnable } from '../run/runnable.ts';
import type { SuiteOptions } from '../run/suite.ts';
import type { Session } from '../session/session.ts';
import { choose } from './choose/choose.ts';
import { preview } from './list.ts';

/** One job alone, without those that it needs, and not merged. Of a matrix, the first combination that can run. */
export async function findJob(opened: Session, name: string, options: SuiteOptions): Promise<Runnable> {
  const session = { ...opened, options: { ...opened.options, merge: false } };
  const choice = await choose(session, { names: [name] });
  // For `shell`, which has no `command`, these words are the user's own command.
  if (options.command && (options.collectOnly || options.pytestArgs?.length)) {
    throw new UsageError('usage', `"${name}" is a job, whose steps run as they are written`, {
      fix: `To run some cases: contract shell ${name} pytest FILTER`,
    });
  }
  const { workflow, stops } = choice.routes?.[0] ?? {};
  const own = (await preview(choice, (job) => whyNotCovered(session, job))).filter(
    ({ route, chosen }) =>
      route.workflow === workflow && route.stops[0]?.id === stops?.[0]?.id && chosen?.isNamed !== false,
  );
  const { status, reason, chosen } = own.find((each) => each.status === 'runs') ?? own[0] ?? {};
  if (status !== 'runs') throw new UsageError('usage', `the job "${name}" cannot run here: ${reason}`);
  if (!chosen || chosen.hasInputs) {
    throw new UsageError('usage', `the job "${name}" uses what other jobs produce, so it cannot run alone`, {
      fix: `To get a shell where it fails: contract check ${name} --shell-on-failure`,
    });
  }
  const reproduce = commandLine(session, options.command ?? ['check', chosen.address], options);
  return jobRunnable(session, chosen, { change: choice.change, reproduce, merge: false });
}

import { stringify } from 'smol-toml';
import { UsageError } from '../../errors.ts';
import { parseConfig } from '../../project/config.ts';
import type { Config } from '../../project/schema.ts';
import type { ProjectFiles } from '../files.ts';
import type { JobVariant } from '../read-job.ts';
import type { JobCommand } from '../steps/state.ts';
import { LIMITS } from '../syntax/limits.ts';
import { Unreadable } from '../unread.ts';
import { describeCall } from './describe.ts';
import type { Draft, SuiteDocument } from './draft.ts';

/** One command of a job, on every Python version for which it is otherwise the same. */
export interface CiRun extends Draft {
  members: { variant: JobVariant; call: JobCommand }[];
  /** Its only suite is named `RUN`. */
  config: Config;
}

export const RUN = 'run';

export const pytestRuns = (files: ProjectFiles, job: JobVariant[]) =>
  groupRuns(files, job, ({ kind }) => kind === 'pytest', true);

/** The chosen commands of a job, each as a suite. */
export async function groupRuns(
  files: ProjectFiles,
  job: JobVariant[],
  isChosen: (command: JobCommand) => boolean,
  isPytest: boolean,
): Promise<CiRun[]> {
  const groups = new Map<string, Omit<CiRun, 'config'>>();
  for (const variant of job) {
    for (const call of variant.commands.filter(isChosen)) {
      const draft = await describeCall(files, call, isPytest);
      const { sources, builds, services, suite, requiredSuite } = draft;
      const rest = { ...suite, python: { ...suite.python, version: undefined } };
      const what = isPytest ? requiredSuite : [call.text, call.runner.node?.version?.value];
      const key = JSON.stringify([call.position, what, sources, builds, services, rest]);
      const group = groups.get(key) ?? { ...draft, unread: [], members: [] };
      groups.set(key, group);
      group.members.push({ variant, call });
      group.unread.push(...draft.unread);
      const versions = [...new Set([group.suite.python.version ?? [], suite.python.version ?? []].flat())];
      if (versions.length > 0) group.suite.python.version = versions;
      if (groups.size > LIMITS.suitesOfJob) {
        throw new Unreadable(`the job makes more than the limit of ${LIMITS.suitesOfJob} suites`);
      }
    }
  }
  return [...groups.values()].map((group) => {
    if (!group.suite.python.version) group.open.add('version');
    return { ...group, config: toConfig(group) };
  });
}

function toConfig({ sources, builds, services, suite }: SuiteDocument): Config {
  // A configuration needs a version. Where the job leaves it open, this one is never looked at.
  const document = { python: { version: '3.0' }, sources, builds, services, suites: { [RUN]: suite } };
  try {
    return parseConfig(new TextEncoder().encode(stringify(document)), 'it cannot be written as a suite');
  } catch (error) {
    throw error instanceof UsageError ? new Unreadable(error.message.replaceAll(`suites.${RUN}.`, '')) : error;
  }
}

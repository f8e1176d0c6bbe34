import { stringify } from 'smol-toml';
import { UsageError } from '../../errors.ts';
import { parseConfig } from '../../project/config.ts';
import type { Config } from '../../project/schema.ts';
import type { Combination } from '../syntax/matrix.ts';
import { mergeUnread, oneLine, type UnreadStep } from '../unread.ts';
import { type Draft, noteGap, type SuiteDocument } from './draft.ts';

/** One test command of a job, on every Python version for which it is otherwise the same. */
export interface CiRun extends Draft {
  /** The same for the runs that a matrix makes of one command. */
  position: string;
  combinations: Combination[];
  /** Its only suite is named `RUN`. */
  config: Config;
  /** Why our format cannot hold it. Such a run is emptied, so nothing of it is imported or compared. */
  refusal?: UnreadStep | undefined;
}

export const RUN = 'run';

export function groupRuns(drafts: [Draft, Combination][]): CiRun[] {
  const groups = new Map<string, { position: string; members: [Draft, Combination][] }>();
  for (const [draft, combination] of drafts) {
    const { sources, builds, services, suite, requiredSuite, call, unfrozen } = draft;
    const position = `${call.origin.acknowledgement}:${call.origin.line}`;
    const rest = { ...suite, python: { ...suite.python, version: undefined } };
    const key = JSON.stringify([position, requiredSuite, !unfrozen, sources, builds, services, rest]);
    const group = groups.get(key) ?? { position, members: [] };
    groups.set(key, group);
    group.members.push([draft, combination]);
  }
  return [...groups.values()].flatMap(({ position, members }) => {
    const draft = members[0]?.[0];
    if (!draft) return [];
    const versions = [...new Set(members.flatMap(([{ suite }]) => suite.python.version ?? []))];
    draft.suite.python.version = versions.length > 0 ? versions : undefined;
    if (versions.length === 0) draft.open.add('version');
    draft.unread = mergeUnread(members.flatMap(([{ unread }]) => unread));
    const checked = check(draft);
    return { ...draft, ...checked, position, combinations: members.map(([, combination]) => combination) };
  });
}

function check(draft: Draft): Pick<CiRun, 'config' | 'refusal'> {
  try {
    return { config: toConfig(draft) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    noteGap(draft, 'suite', oneLine(error.message.replaceAll(`suites.${RUN}.`, ''), 300));
    const policy = draft.requiredSuite === undefined ? { marker: false } : { policy: 'project' };
    Object.assign(draft, { sources: {}, builds: {}, services: {}, suite: { python: {}, ...policy } });
    draft.open = new Set(['version', 'install']);
    return { config: toConfig(draft), refusal: draft.unread.at(-1) };
  }
}

function toConfig({ sources, builds, services, suite }: SuiteDocument): Config {
  // A configuration needs a version. Where the job leaves it open, this one is never looked at.
  const document = { python: { version: '3.0' }, sources, builds, services, suites: { [RUN]: suite } };
  return parseConfig(new TextEncoder().encode(stringify(document)), 'it cannot be written as a suite');
}

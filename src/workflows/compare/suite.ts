import type { Config } from '../../project/schema.ts';
import type { ProjectFiles } from '../files.ts';
import type { JobVariant } from '../read-job.ts';
import { quoteForUser, WORKSPACE } from '../steps/markers.ts';
import type { JobCommand } from '../steps/state.ts';
import { type CiRun, groupRuns, pytestRuns } from '../suites/runs.ts';
import { mergeUnread, Unreadable, type UnreadStep } from '../unread.ts';
import { changedNames, matchCommands, readSuiteLines, type SuiteLine } from './commands.ts';
import { type Difference, differenceOf, findDifferences } from './differences.ts';
import { readPins } from './pins.ts';
import { planOf, type Side } from './values.ts';

export const REQUIRED = '--required-suite';

export interface SuiteComparison {
  /** The command of the job that the suite stands for. */
  run: CiRun;
  /** That command in each form that the matrix gives it. */
  forms: CiRun[];
  differences: Difference[];
  /** What CI does before that command, and the suite does not. No other suite can make up for it. */
  lacking: UnreadStep[];
  /** The job's commands that the suite runs, or does the work of. */
  mirrored: Set<JobCommand>;
}

/** A job runs many commands. A suite is compared with the one that it is most like. */
export async function compareSuite(
  files: ProjectFiles,
  config: Config,
  name: string,
  job: JobVariant[],
): Promise<SuiteComparison> {
  const planned = planOf(config, name);
  const ours = { ...planned, pins: await readPins(files, planned.plan) };
  const lines = await readSuiteLines(files, ours.plan.suite, job[0]?.runner.root ?? WORKSPACE);
  const candidates = await findCandidates(files, ours, lines, job);
  const compared: SuiteComparison[] = [];
  for (const run of candidates) {
    const forms = candidates.filter(({ call }) => call.position === run.call.position);
    compared.push({ run, forms, ...(await compareRun(files, ours, lines, run)) });
  }
  const distance = ({ differences, lacking, mirrored, run }: SuiteComparison) =>
    (differences.length + lacking.length) * 1000 - mirrored.size / run.members.length;
  const [best] = compared.toSorted((first, second) => distance(first) - distance(second));
  if (best) return best;
  const { policy, run } = ours.plan.suite;
  const command = run ? 'a command' : policy === 'project' ? `pytest ${REQUIRED} ${name}` : 'pytest';
  throw new Unreadable(`no step of the job is read as running ${command}`);
}

export function unmirrored({ origin, text, reason }: JobCommand): UnreadStep {
  return { ...origin, reason: reason ?? `${quoteForUser(text)} can fail the job, and no suite runs it` };
}

async function findCandidates(files: ProjectFiles, { plan }: Side, lines: SuiteLine[], job: JobVariant[]) {
  const { run, policy, acknowledged } = plan.suite;
  const commands = job.flatMap((variant) => variant.commands);
  const runsAt = (found: JobCommand[]) => {
    const positions = new Set(found.map(({ position }) => position));
    return groupRuns(files, job, ({ position }) => positions.has(position), false);
  };
  if (run) {
    const texts = lines.filter(({ key }) => key === 'run').flatMap((line) => line.commands.map(({ text }) => text));
    const same = commands.filter(({ text }) => texts.includes(text));
    return runsAt(same.length > 0 ? same : commands.filter(({ kind }) => kind !== 'preparation'));
  }
  const isProject = policy === 'project';
  const plain = (await pytestRuns(files, job)).filter(({ requiredSuite }) => !isProject || requiredSuite === plan.name);
  if (plain.length > 0) return plain;
  // A tool such as tox may start pytest. Its step stays unread until someone acknowledges it.
  const unread = commands.filter(({ kind }) => kind === 'unread');
  const named = unread.filter(({ origin }) => acknowledged.includes(origin.acknowledgement));
  return runsAt(named.length > 0 ? named : unread);
}

async function compareRun(files: ProjectFiles, ours: Side, lines: SuiteLine[], run: CiRun) {
  const { suite, node } = ours.plan;
  const mirrored = new Set<JobCommand>();
  const lacking: UnreadStep[] = run.unread.filter(({ isNode }) => !isNode || !node);
  const [extra, notSetup] = [new Set(lines), new Set<string>()];
  for (const { variant, call } of run.members) {
    const { matched, unmatched } = matchCommands(lines, variant.commands, call);
    const before = variant.commands.slice(0, variant.commands.indexOf(call));
    const prepared = before.filter(({ kind }) => kind === 'preparation');
    for (const command of [...matched.keys(), ...prepared, ...(run.isPytest ? [call] : [])]) mirrored.add(command);
    const needed = [...before, call].filter((command) => command.kind === 'unread' && !matched.has(command));
    lacking.push(...needed.map(unmirrored));
    for (const line of lines) if (!unmatched.has(line)) extra.delete(line);
    for (const [command, line] of matched)
      if (!prepared.includes(command) && !unmatched.has(line)) notSetup.add(line.text);
  }
  // The matching has compared what a command's own line sets and where it runs.
  const own = lines.flatMap((line) =>
    line.commands.filter(({ text }) => suite.run && text === run.call.text).map((command) => ({ command, line })),
  );
  const settled = own.flatMap(({ command, line }) => [
    'directory',
    ...changedNames(command.env, line.env).map((name) => `env.${name}`),
  ]);
  const plan = { ...ours.plan, suite: { ...suite, setup: suite.setup.filter((text) => !notSetup.has(text)) } };
  const differences = (await findDifferences(files, { ...ours, plan }, run)).filter(
    ({ key }) => !settled.includes(key),
  );
  for (const key of ['run', 'after'] as const) {
    const value = [...extra].flatMap((line) => (line.key === key ? [line.text] : []));
    if (value.length > 0) differences.push(differenceOf(key, { key, value }, undefined, run.call.origin));
  }
  return { differences, lacking: mergeUnread(lacking), mirrored };
}

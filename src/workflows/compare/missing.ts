import type { Config } from '../../project/schema.ts';
import type { JobVariant } from '../read-job.ts';
import type { JobCommand } from '../steps/state.ts';
import { variantOf } from '../suites/names.ts';
import { parsePytestArguments } from '../suites/pytest-arguments.ts';
import { acknowledgementOf, mergeUnread, type UnreadStep } from '../unread.ts';
import { type DriftFinding, missingFinding, unreadFinding } from './findings.ts';
import { REQUIRED, type SuiteComparison, unmirrored } from './suite.ts';

/** What can fail a job and is in none of the suites that mirror it. */
export function findMissingSteps(config: Config, job: JobVariant[], suites: SuiteComparison[]): UnreadStep[] {
  const members = suites.flatMap(({ run }) => run.members);
  const mirrored = new Set(suites.flatMap((suite) => [...suite.mirrored]));
  const positions = new Set([...mirrored].map(({ position }) => position));
  const before = new Set(members.flatMap(({ call }) => call.runner.unread));
  const steps = job.flatMap((variant) => {
    // A combination that no suite stands for is reported as a whole.
    const isCompared = members.some((member) => member.variant === variant);
    const isMirrored = (command: JobCommand) => (isCompared ? mirrored.has(command) : positions.has(command.position));
    const commands = variant.commands.filter(
      (command) => !command.mayFail && !isMirrored(command) && missingSuiteOf(config, command) === undefined,
    );
    const isKnown = ({ acknowledgement }: UnreadStep) =>
      [...before].some((step) => step.acknowledgement === acknowledgement);
    const others = variant.runner.unread.filter(
      (step) => !step.mayFail && !(isCompared ? before.has(step) : isKnown(step)),
    );
    return [...commands.map(unmirrored), ...others];
  });
  return mergeUnread(steps);
}

/** The required suites of a job that the configuration lacks, and the steps that may hide one. */
export function findMissingSuites(config: Config, job: JobVariant[]): DriftFinding[] {
  return job
    .flatMap(({ commands }) => commands)
    .flatMap((command) => {
      const name = missingSuiteOf(config, command);
      if (name !== undefined) {
        return missingFinding(`the required suite "${name}"`, command.origin, acknowledgementOf(`suite ${name}`, name));
      }
      const mayHide = command.kind === 'unread' && command.text.includes(REQUIRED);
      return mayHide ? unreadFinding(undefined, unmirrored(command)) : [];
    });
}

/** The other forms that a matrix gives to a command that some suite of the job mirrors. */
export function findMissingVariants(suites: SuiteComparison[]): DriftFinding[] {
  const mirrored = new Set(suites.flatMap(({ run }) => run.members.map(({ call }) => call)));
  return suites.flatMap(({ forms }) =>
    forms
      .filter(({ call }) => !mirrored.has(call))
      .map((run) => {
        const { origin } = run.call;
        const values = variantOf(run, forms).join(', ') || JSON.stringify(run.members[0]?.variant.matrix);
        const acknowledgement = acknowledgementOf(`matrix of ${origin.job}`, values);
        return missingFinding(`the job "${origin.job}" also with ${values}`, origin, acknowledgement);
      }),
  );
}

function missingSuiteOf(config: Config, { kind, words }: JobCommand): string | undefined {
  const name = kind === 'pytest' ? parsePytestArguments(words).requiredSuite : undefined;
  return name === undefined || Object.hasOwn(config.suites, name) ? undefined : name;
}

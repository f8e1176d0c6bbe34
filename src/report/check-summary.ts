import path from 'node:path';
import { countCases, counted, describeFailures, describeOnBase, describeUnexecuted } from './check-cases.ts';
import { describeBase, describeUnselected } from './check-jobs.ts';
import type { CheckReceipt } from './check-receipt.ts';
import type { SuiteResult } from './receipt.ts';
import { alignColumns, formatProblem, formatSeconds, paint, printable } from './summary.ts';

const MAX_PROBLEMS = 5;
const INTERRUPTED = 130;

/** What did not run, what went wrong, a row for each job, and the result on the last line. */
export function formatCheck(receipt: CheckReceipt, useColour: boolean): string {
  const { suites, jobs, problems } = receipt;
  const shown = new Set<string>();
  const rows = alignColumns(suites.map(rowOf)).flatMap((row, index) => {
    const result = suites[index] as SuiteResult;
    const remarks =
      result.verdict === 'not-covered'
        ? result.problems.map(({ message, fix }) => [message, fix ?? []].flat().join('\n'))
        : describeUnexecuted(result);
    return [paint(result.verdict, printable(row), useColour), ...indent(remarks).map(printable)];
  });
  const differences = new Set(suites.flatMap((result) => result.differences));
  const notes = [
    describeBase(receipt.base),
    ...[...differences].map((difference) => `Unlike CI: ${difference}`),
    `Artifacts: ${receipt.artifacts}`,
    ...problems.flatMap(({ fix }) => fix ?? []),
  ];
  return [
    '',
    ...suites.flatMap((result) => describeRed(result, shown)).map(printable),
    ...describeUnselected(jobs).map(printable),
    ...rows,
    ...notes.map((note) => printable(`  ${note}`)),
    paint(receipt.verdict, printable(describeResult(receipt)), useColour),
    '',
  ].join('\n');
}

export function rowOf(result: SuiteResult): string[] {
  const { label, verdict, exitCode, allowedToFail, seconds } = result;
  const word = exitCode === INTERRUPTED ? 'interrupted' : verdict.replace('-', ' ');
  const state = verdict === 'failed' && allowedToFail ? 'failed, as it may' : word;
  return [label, state, seconds > 0 ? formatSeconds(seconds) : '', countCases(result)];
}

/** An error that several jobs share, such as a missing engine, is told once. */
function describeRed(result: SuiteResult, shown: Set<string>): string[] {
  const { label, verdict, steps, reproduce } = result;
  if (verdict !== 'failed' && verdict !== 'error') return [];
  const running = result.cases.filter((each) => each.running).map(({ id }) => `Still running: ${id}`);
  const failures = [...describeFailures(result), ...running];
  if (result.exitCode === INTERRUPTED) {
    return failures.length > 0 ? [`✗ ${label}: interrupted`, ...indent(failures, 2), ''] : [];
  }
  const fresh = result.problems.filter(({ message }) => verdict === 'failed' || !shown.has(message));
  for (const { message } of fresh) shown.add(message);
  if (fresh.length === 0 && verdict === 'error') return [];
  const problems = fresh.slice(0, MAX_PROBLEMS).flatMap((problem) => {
    const { code, file, line } = problem;
    const step = steps.find((each) => each.status === 'failed' && each.file === file && each.line === line);
    const [headline, ...details] = formatProblem(problem, label).split('\n');
    const onBase = describeOnBase(step?.base, result);
    // The cases say it better than the end of the output does.
    const isReplaced = code === 'step' && failures.length > 0 && fresh.length === 1;
    return [
      onBase ? `${headline} (${onBase})` : `${headline}`,
      ...(file ? [`  ${file}${line ? `:${line}` : ''}`] : []),
      ...(isReplaced ? [] : details),
    ];
  });
  const hasRun = steps.length > 0;
  const next = [
    ...(result.notCompared ? [`Not compared: ${result.notCompared}`] : []),
    ...(hasRun ? [`Its whole output: ${path.join(result.artifacts, 'output.log')}`] : []),
    `To run only this job: ${reproduce}`,
    ...(hasRun ? ['For a shell where it failed, add --shell-on-failure'] : []),
  ];
  return [...problems, ...indent([...failures, ...next], 2), ''];
}

function indent(texts: string[], width = 4): string[] {
  return texts.flatMap((text) => text.split('\n')).map((line) => ' '.repeat(width) + line);
}

function describeResult({ suites, exitCode, problems, project }: CheckReceipt): string {
  const where = `in ${project.name} (${project.directory})`;
  if (problems[0]) return `${suites.length === 0 ? 'No job ran' : 'Incomplete'} ${where}: ${problems[0].message}`;
  const states = suites.map((result) => (rowOf(result)[1] as string).replace(/^error$/, 'ended in an error'));
  const counts = [...new Set(states)]
    .sort((a, b) => +(a === 'passed') - +(b === 'passed'))
    .map((state) => [states.filter((each) => each === state).length, state] as const)
    .map(([count, state], index) => `${index === 0 ? counted(count, 'job') : count} ${state}`);
  const opening = { 4: 'Incomplete: ', [INTERRUPTED]: 'Stopped: ' }[exitCode] ?? '';
  return `${opening}${counts.join(', ')} ${where}`;
}

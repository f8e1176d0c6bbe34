import { stripVTControlCharacters, styleText } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Problem } from '../policy/types.ts';
import { describeCases, describeMerges, describeObligations } from './counts.ts';
import { groupProblems } from './failures.ts';
import type { Receipt, SuiteResult, Verdict } from './receipt.ts';
import { formatStep } from './steps.ts';

const MAX_SHOWN = 10;

const SYMBOLS: Record<Verdict, [symbol: string, colour: 'green' | 'red' | 'yellow']> = {
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  error: ['✗', 'red'],
  'not-covered': ['?', 'yellow'],
  incomplete: ['?', 'yellow'],
  partial: ['◐', 'yellow'],
  collected: ['•', 'yellow'],
};

/** The verdict as a person reads it: what went wrong first, and the result on the last line. */
export function formatSummary(receipt: Receipt, useColour: boolean): string {
  const { suites } = receipt;
  const rows = suites.map((suite) => [
    suite.label,
    suite.verdict,
    describeCases(suite),
    describeObligations(suite),
    formatSeconds(suite.seconds),
  ]);
  const differences = new Set(suites.flatMap((suite) => suite.differences));
  const shown = new Set<string>();
  return [
    '',
    ...suites.flatMap((suite) => describeSuite(suite, shown)).map(printable),
    ...alignColumns(rows).flatMap((row, index) => {
      const suite = suites[index] as SuiteResult;
      return [paint(suite.verdict, row, useColour), ...describeSteps(suite)];
    }),
    ...(suites.length === 1 && suites[0]?.phases.length ? [`  Time: ${describePhases(suites[0] as SuiteResult)}`] : []),
    ...describeMerges(receipt).map((merge) => printable(`  ${merge}`)),
    ...[...differences].map((difference) => printable(`  Unlike CI: ${difference}`)),
    `  Artifacts: ${receipt.artifacts}`,
    paint(receipt.verdict, printable(describeResult(receipt)), useColour),
    '',
  ].join('\n');
}

/** The text after its verdict's symbol. */
export function paint(verdict: Verdict, text: string, useColour: boolean): string {
  const [symbol, colour] = SYMBOLS[verdict];
  return useColour ? styleText(colour, `${symbol} ${text}`, { validateStream: false }) : `${symbol} ${text}`;
}

/** What happened, where, and what to do next. */
export function formatProblem({ message, fix }: Pick<Problem, 'message' | 'fix'>, subject?: string): string {
  const [headline, ...details] = message.split('\n');
  const lines = [
    `✗ ${subject ? `${subject}: ` : ''}${headline}`,
    ...[...details, ...(fix ? fix.split('\n') : [])].map((line) => `  ${line}`),
  ];
  return printable(lines.join('\n'));
}

export function formatSeconds(seconds: number): string {
  return prettyMs(seconds * 1000);
}

export function alignColumns(rows: string[][]): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .flatMap((cell, column) => (widthOf(column) > 0 ? cell.padEnd(widthOf(column)) : []))
      .join('  ')
      .trimEnd(),
  );
}

/** A test's id or a tool's output must not steer the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** A failure that several suites share, such as a missing engine, is told once. */
function describeSuite(suite: SuiteResult, shown: Set<string>): string[] {
  const fresh = groupProblems(suite).filter(({ message }) => suite.verdict !== 'error' || !shown.has(message));
  for (const { message } of fresh) shown.add(message);
  const listed = fresh.slice(0, MAX_SHOWN);
  // Advice that several problems share follows the last of them.
  const fixOf = ({ fix }: Problem, index: number) =>
    listed.findLastIndex((other) => other.fix === fix) === index ? fix : undefined;
  const lines = [
    ...listed.map((problem, index) => formatProblem({ ...problem, fix: fixOf(problem, index) }, suite.label)),
    ...(fresh.length > MAX_SHOWN ? [`  … and ${fresh.length - MAX_SHOWN} more in the receipt`] : []),
    ...(suite.exitCode !== 0 ? [`  To run ${suite.label} again: ${suite.reproduce}`] : []),
    ...(suite.artifactsLeftOut > 0
      ? [`! ${suite.label}: ${suite.artifactsLeftOut} artifacts were past the limits and left out`]
      : []),
    ...suite.drift
      .slice(0, 1)
      .map(
        (first) =>
          `! ${suite.label} has drifted from its CI job. For all of it: contract drift\n  ${first.replaceAll('\n', '\n  ')}`,
      ),
  ];
  return lines.length > 0 ? [...lines, ''] : [];
}

/** A suite that is one run of pytest has said it all in its row. */
function describeSteps({ steps }: SuiteResult): string[] {
  return steps.some(({ name }) => name !== 'pytest') ? steps.map((step) => printable(`    ${formatStep(step)}`)) : [];
}

function describePhases({ phases }: SuiteResult): string {
  return phases.map(({ title, seconds }) => `${title} ${formatSeconds(seconds)}`).join(', ');
}

function describeResult({ suites, verdict, project }: Receipt): string {
  const count = suites.filter((suite) => suite.verdict === verdict).length;
  const several = count === suites.length ? `${count} suites` : `${count} of ${suites.length} suites`;
  const subject = suites.length === 1 ? suites[0]?.label : several;
  return `${subject} ${verdict === 'error' ? 'ended in an error' : verdict} in ${project.name} (${project.directory})`;
}

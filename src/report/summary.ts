import { stripVTControlCharacters, styleText } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Problem } from '../policy/types.ts';
import type { Receipt, SuiteResult, Verdict } from './receipt.ts';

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
  const paint = (verdict: Verdict, text: string) => {
    const [symbol, colour] = SYMBOLS[verdict];
    return useColour ? styleText(colour, `${symbol} ${text}`, { validateStream: false }) : `${symbol} ${text}`;
  };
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
    ...alignColumns(rows).map((row, index) => paint((suites[index] as SuiteResult).verdict, row)),
    ...(suites.length === 1 && suites[0]?.phases.length ? [`  Time: ${describePhases(suites[0] as SuiteResult)}`] : []),
    ...[...differences].map((difference) => printable(`  Unlike CI: ${difference}`)),
    `  Artifacts: ${receipt.artifacts}`,
    paint(receipt.verdict, printable(describeResult(receipt))),
    '',
  ].join('\n');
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

export function describeCases({ cases, allowedSkips, verdict }: SuiteResult): string {
  const count = (number: number) => `${number} ${number === 1 ? 'case' : 'cases'}`;
  if (verdict === 'collected') return count(cases.length);
  const passed = cases.filter(({ outcome }) => outcome === 'passed').length;
  const skips = allowedSkips.length > 0 ? `, ${allowedSkips.length} allowed to skip` : '';
  return cases.length === 0 ? 'no cases' : `${passed} of ${count(cases.length)} passed${skips}`;
}

export function describeObligations({ obligations, verdict }: SuiteResult): string {
  if (obligations.length === 0) return '';
  const met = obligations.filter((obligation) => obligation.met).length;
  return verdict === 'collected'
    ? `${obligations.length} obligations`
    : `${met} of ${obligations.length} obligations met`;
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
  const fresh = suite.problems.filter(({ message }) => suite.verdict !== 'error' || !shown.has(message));
  for (const { message } of fresh) shown.add(message);
  const lines = [
    ...fresh.slice(0, MAX_SHOWN).map((problem) => formatProblem(problem, suite.label)),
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

function describePhases({ phases }: SuiteResult): string {
  return phases.map(({ title, seconds }) => `${title} ${formatSeconds(seconds)}`).join(', ');
}

function describeResult({ suites, verdict, project }: Receipt): string {
  const count = suites.filter((suite) => suite.verdict === verdict).length;
  const several = count === suites.length ? `${count} suites` : `${count} of ${suites.length} suites`;
  const subject = suites.length === 1 ? suites[0]?.label : several;
  return `${subject} ${verdict === 'error' ? 'ended in an error' : verdict} in ${project.name} (${project.directory})`;
}

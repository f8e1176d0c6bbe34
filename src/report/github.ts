import path from 'node:path';
import type { Problem } from '../policy/types.ts';
import { describeCases, describeMerges, describeObligations } from './counts.ts';
import { groupProblems } from './failures.ts';
import type { Receipt, SuiteResult } from './receipt.ts';
import { formatSeconds } from './summary.ts';

// GitHub shows no more error annotations for one step.
const MAX_ANNOTATIONS = 10;
const MAX_PROBLEMS = 20;

/** Workflow commands that mark each problem in the run's page and the pull request's diff. */
export function formatAnnotations(receipt: Receipt, subfolder: string): string {
  const escapeData = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const annotate = (suite: SuiteResult, { message, file, line }: Problem) => {
    const properties = {
      title: `${suite.label} ${suite.verdict}`,
      file: file && path.posix.join(subfolder, file),
      line,
    };
    const listed = Object.entries(properties).flatMap(([key, value]) =>
      value ? `${key}=${escapeData(`${value}`).replace(/[:,]/g, encodeURIComponent)}` : [],
    );
    return `::error ${listed.join(',')}::${escapeData(message)}\n`;
  };
  const annotations = receipt.suites.flatMap((suite) => suite.problems.map((problem) => annotate(suite, problem)));
  return annotations.slice(0, MAX_ANNOTATIONS).join('');
}

/** Markdown for `$GITHUB_STEP_SUMMARY`. */
export function formatStepSummary(receipt: Receipt): string {
  const { project, verdict, suites } = receipt;
  const row = (suite: SuiteResult) => [
    suite.label,
    suite.verdict,
    describeCases(suite),
    describeObligations(suite),
    formatSeconds(suite.seconds),
  ];
  const notes = (suite: SuiteResult) => [
    ...groupProblems(suite)
      .slice(0, MAX_PROBLEMS)
      .map(({ message }) => message),
    ...suite.drift.slice(0, MAX_PROBLEMS),
  ];
  return [
    `### ${plain(project.name)}: ${verdict}\n`,
    '| Suite | Verdict | Cases | Obligations | Time |\n|---|---|---|---|---|',
    ...suites.map((suite) => `| ${row(suite).map(plain).join(' | ')} |`),
    ...describeMerges(receipt).map((merge) => `\n${plain(merge)}`),
    ...suites.flatMap((suite) =>
      notes(suite).map((note) => `\n**${plain(suite.label)}**\n\n<pre>${plain(note)}</pre>`),
    ),
    '\n',
  ].join('\n');
}

/** As character references, no text of the checkout can be Markdown or HTML. */
function plain(text: string): string {
  return text.replace(/[^\p{L}\p{N} .,:/=-]/gu, (character) => `&#${character.codePointAt(0)};`);
}

import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { formatAnnotations, formatStepSummary } from '../report/github.ts';
import type { Receipt } from '../report/receipt.ts';
import { formatSummary } from '../report/summary.ts';
import type { Invocation } from './invocation.ts';

/** The summary for people, which with `--json` goes to standard error, and in GitHub Actions its own report too. */
export function showVerdict<Kind extends Receipt>(
  { out }: Invocation,
  receipt: Kind,
  format: (receipt: Kind, useColour: boolean) => string = formatSummary,
): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE = '.' } = process.env;
  if (GITHUB_ACTIONS === 'true') {
    const subfolder = path.relative(GITHUB_WORKSPACE, receipt.project.directory).replaceAll(path.sep, '/');
    out.write(formatAnnotations(receipt, subfolder));
    if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, formatStepSummary(receipt));
  }
  out.write(format(receipt, out.isTTY && out.hasColors()));
}

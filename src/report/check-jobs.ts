import prettyMs from 'pretty-ms';
import { counted, limited } from './check-cases.ts';
import type { CheckedBase, JobList, JobStatus, ListedJob } from './check-receipt.ts';
import { alignColumns, printable } from './summary.ts';

const MAX_NAMED = 8;

const WORDS: Record<JobStatus, string> = {
  runs: 'runs',
  'not-covered': 'not covered',
  invalid: 'invalid',
  'ci-only': 'only in CI',
  'left-out': 'left out',
  skipped: 'skipped',
  'not-started': 'not started',
};

/** For `--list`: the selected jobs first. */
export function formatJobList({ project, base, jobs }: JobList): string {
  const order = Object.keys(WORDS);
  const rows = jobs
    .toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status))
    .map(({ label, name, status, reason }) => [
      label,
      name.split('#', 1)[0] ?? '',
      WORDS[status] + (reason ? `: ${reason}` : ''),
    ]);
  const running = jobs.filter(({ status }) => status === 'runs').length;
  const lines = [
    `Jobs of ${project.name} (${project.directory})`,
    ...alignColumns(rows).map((row) => `  ${row}`),
    describeBase(base),
    `${running} of ${counted(jobs.length, 'job')} would run here.`,
  ];
  return `${printable(lines.join('\n'))}\n`;
}

/** A line for each reason. */
export function describeUnselected(jobs: ListedJob[]): string[] {
  const byReason = new Map<string, string[]>();
  for (const { label, status, reason } of jobs.filter(({ selected }) => !selected)) {
    const why = `${WORDS[status]}: ${reason}`;
    byReason.set(why, [...(byReason.get(why) ?? []), label]);
  }
  return [...byReason].map(([why, labels]) => `- ${limited(labels, MAX_NAMED, String).join(', ')}  ${why}`);
}

export function describeBase(base: CheckedBase | undefined, now = Date.now()): string {
  if (!base) return 'No base: nothing was merged, and no `branches` or `paths` filter applies. Name one with --base.';
  const age = (time: string) =>
    `${prettyMs(Math.max(now - Date.parse(time), 1000), { compact: true, verbose: true })} ago`;
  const fetched = base.fetchedAt ? `, fetched ${age(base.fetchedAt)}` : '';
  const facts = `${base.commit.slice(0, 8)}, committed ${age(base.committedAt)}${fetched}`;
  return `${base.merged ? 'Merged' : 'Not merged'} with ${base.ref} (${facts})`;
}

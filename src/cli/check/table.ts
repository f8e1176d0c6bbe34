import type { ListedJob } from '../../report/check-receipt.ts';
import { rowOf } from '../../report/check-summary.ts';
import type { SuiteResult } from '../../report/receipt.ts';
import { titleOf } from '../../report/steps.ts';
import { alignColumns, formatSeconds, paint, printable } from '../../report/summary.ts';
import type { RunEvent } from '../../session/options.ts';
import { followPhases } from '../details.ts';
import { createLiveLines, isLive, type LiveLines } from './live-lines.ts';

export interface JobTable extends Pick<LiveLines, 'hold' | 'stop'> {
  onJob(job: ListedJob): void;
  onEvent(event: RunEvent): void;
}

interface Row {
  label: string;
  /** The step that is running, or a phase's latest output. */
  detail?: string;
  startedAt?: number;
  result?: SuiteResult;
}

/** One live table of jobs on a terminal, and plain lines off one. */
export function createJobTable(out: NodeJS.WriteStream): JobTable {
  const jobs = new Map<string, Row>();
  const phases = new Map<string, Row>();
  const useColour = out.isTTY && out.hasColors();
  const lines = createLiveLines(out, (maxLines) => render([...jobs.values(), ...phases.values()], maxLines, useColour));
  const say = (line: string) => lines.say(printable(line));
  const sayPlainly = (line: string) => isLive(out) || say(line);
  const detailOf = followPhases();
  let release = () => {};

  const onEvent = (event: RunEvent) => {
    if (event.type === 'notice') say(event.message);
    if (event.type === 'phase-start') {
      phases.set(event.title, { label: event.title, startedAt: performance.now() });
      sayPlainly(`… ${event.title}`);
    }
    const detail = detailOf(event);
    if (detail) Object.assign(phases.get(detail.title) ?? {}, { detail: detail.text });
    if (detail?.isDue) sayPlainly(`… ${detail.title}: ${detail.text}`);
    if (event.type === 'phase-end') {
      phases.delete(event.title);
      say(`${event.succeeded ? '✓' : '✗'} ${event.title}  ${formatSeconds(event.seconds)}`);
    }
    if (event.type === 'suite-start') {
      jobs.set(event.label, { label: event.label, startedAt: performance.now() });
      if (event.live) release = lines.hold();
      else sayPlainly(`… ${event.label}`);
    }
    if (event.type === 'step-start') Object.assign(jobs.get(event.label) ?? {}, { detail: event.name });
    if (event.type === 'suite-end') {
      const { result } = event;
      jobs.set(result.label, { label: result.label, result });
      if (!event.live) sayPlainly(paint(result.verdict, rowOf(result).filter(Boolean).join('  '), false));
      release();
      release = () => {};
    }
  };
  const onJob = ({ label, status }: ListedJob) => {
    // A row that stood for a whole matrix gives way to its combinations.
    if (/[@+]/.test(label)) jobs.delete(label.replace(/[@+].*/, ''));
    if (status !== 'runs') jobs.delete(label);
    else if (!jobs.has(label)) jobs.set(label, { label });
  };
  return { onEvent, onJob, hold: lines.hold, stop: lines.stop };
}

/** Where not all fit, what is running stays, and then what is red. */
function render(rows: Row[], maxLines: number, useColour: boolean): string[] {
  const rank = ({ startedAt, result }: Row) => (startedAt ? 0 : result?.exitCode ? 1 : 2);
  const kept = new Set(
    rows.toSorted((a, b) => rank(a) - rank(b)).slice(0, rows.length > maxLines ? maxLines - 1 : maxLines),
  );
  const shown = rows.filter((row) => kept.has(row));
  const lines = alignColumns(shown.map(cellsOf)).map((text, index) => {
    const { result, startedAt } = shown[index] as Row;
    return result ? paint(result.verdict, text, useColour) : `${startedAt ? '…' : ' '} ${text}`;
  });
  return rows.length > shown.length ? [...lines, `  and ${rows.length - shown.length} more`] : lines;
}

function cellsOf({ label, detail = '', startedAt, result }: Row): string[] {
  if (result) return rowOf(result);
  if (!startedAt) return [label, 'waiting', '', ''];
  const seconds = Math.floor((performance.now() - startedAt) / 1000);
  return [label, 'running', seconds > 0 ? formatSeconds(seconds) : '', detail].map((cell) => titleOf(printable(cell)));
}

import prettyMs from 'pretty-ms';
import type { StepResult } from './receipt.ts';

const MAX_TITLE = 100;

const SYMBOLS: Record<StepResult['status'], string> = {
  passed: '✓',
  failed: '✗',
  'not-run': '-',
  skipped: '-',
  cached: '✓',
};

/** A step's name on one line. */
export function titleOf(name: string): string {
  const whole = name.trim();
  const title = (whole.split('\n', 1)[0] as string).slice(0, MAX_TITLE);
  return title === whole ? title : `${title} …`;
}

export function formatStep({ name, status, seconds }: StepResult): string {
  const hasRun = status === 'passed' || status === 'failed';
  return `${SYMBOLS[status]} ${titleOf(name)}  ${status.replace('-', ' ')}${hasRun ? ` in ${prettyMs(seconds * 1000)}` : ''}`;
}

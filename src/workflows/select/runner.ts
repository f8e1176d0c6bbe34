import { type ExpressionScope, fillData } from '../syntax/evaluate.ts';
import { listOf } from '../syntax/workflow.ts';
import { oneLine } from '../unread.ts';

export interface Runner {
  labels: string[];
  /** Why we cannot stand in for it. */
  obstacle?: { status: 'ci-only' | 'not-covered'; reason: string };
}

/** `platform` is that of our containers, which is asked for only where it matters. */
export async function runnerOf(
  runsOn: unknown,
  scope: ExpressionScope,
  platform: () => Promise<string>,
): Promise<Runner> {
  const value = fillData(runsOn, scope);
  const table = typeof value === 'object' && !Array.isArray(value) ? Object(value) : { labels: value };
  const labels = listOf(table.labels);
  const has = (pattern: RegExp) => labels.some((label) => pattern.test(label));
  const shown = oneLine([...listOf(table.group), ...labels].join(', '));
  const notCovered = (reason: string): Runner => ({ labels, obstacle: { status: 'not-covered', reason } });
  if (has(/windows|macos/i)) return { labels, obstacle: { status: 'ci-only', reason: `it runs on ${shown}` } };
  if (has(/^self-hosted$/i) || !has(/ubuntu|linux/i)) {
    return notCovered(`it runs on "${shown}", and we do not know what that machine has`);
  }
  if (has(/\b(arm(64)?|aarch64)\b/i) && (await platform()) !== 'linux/arm64') {
    return notCovered(`it runs on ${shown}. If your engine can emulate that, add --platform linux/arm64`);
  }
  return { labels };
}

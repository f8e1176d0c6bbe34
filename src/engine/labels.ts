import { unescape as decodePercents } from 'node:querystring';
import { LABEL } from './names.ts';

const PREFIX = `${LABEL}.`;

/** Each value becomes one plain word, because Podman takes labels as Dockerfile lines and knows no escapes in them. */
export function encodeLabels(labels: Record<string, string>): Record<string, string> {
  const encode = (text: string) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
  return Object.fromEntries(
    Object.entries(labels).map(([key, value]) => [PREFIX + key, value.replace(/[^\w./:+@-]+/g, encode)]),
  );
}

export function decodeLabels(labels: Record<string, string> | null | undefined): Record<string, string> {
  const ours = Object.entries(labels ?? {}).filter(([key]) => key.startsWith(PREFIX));
  return Object.fromEntries(ours.map(([key, value]) => [key.slice(PREFIX.length), decodePercents(value)]));
}

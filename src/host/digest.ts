import { createHash } from 'node:crypto';

/** A short name for some plain data, for image tags and cache files. */
export function digestOf(...inputs: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 24);
}

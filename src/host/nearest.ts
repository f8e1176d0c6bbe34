import { closest, distance } from 'fastest-levenshtein';

/** The next step for a name that does not exist: the likely one, or else all of them. */
export function suggestName(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'None is defined.';
  const nearest = closest(name.toLowerCase(), valid);
  const isTypo = distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3);
  return isTypo ? `Did you mean "${nearest}"?` : `Valid names: ${valid.join(', ')}.`;
}

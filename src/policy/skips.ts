/** Whether an `allow_skips` pattern matches the whole of a skip's id, or of its reason. */
export function allowsSkip(patterns: readonly string[], skip: { id: string; reason?: string | undefined }): boolean {
  return patterns.some((pattern) => matches(pattern, skip.id) || matches(pattern, skip.reason ?? ''));
}

/** Only `*` is special, since ids are full of brackets. Taking each piece where it first fits needs no backtracking. */
function matches(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

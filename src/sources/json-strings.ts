import { MAX_NESTING } from '../host/text.ts';

/** A string in a document, and where its quotes are. */
export interface PlacedString {
  keys: string[];
  value: string;
  start: number;
  end: number;
}

/**
 * The string values of valid JSON, so that one can be replaced in place. Throws on a repeated key, of which
 * `JSON.parse` would silently keep the last.
 */
export function listJsonStrings(json: string): PlacedString[] {
  const strings: PlacedString[] = [];
  const open: { key: string; seen: Set<string> }[] = [];
  for (const { 0: token, 1: literal, 2: colon, index } of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]/g)) {
    const parent = open.at(-1);
    if (literal === undefined) {
      if (token === '}' || token === ']') open.pop();
      else if (open.push({ key: '', seen: new Set() }) > MAX_NESTING) {
        throw new SyntaxError(`it is nested deeper than ${MAX_NESTING} levels`);
      }
    } else if (colon && parent) {
      parent.key = JSON.parse(literal);
      if (parent.seen.has(parent.key)) throw new SyntaxError(`the key ${literal} is there twice`);
      parent.seen.add(parent.key);
    } else {
      const keys = open.map(({ key }) => key);
      strings.push({ keys, value: JSON.parse(literal), start: index, end: index + literal.length });
    }
  }
  return strings;
}

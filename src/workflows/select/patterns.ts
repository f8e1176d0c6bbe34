/** One place of a pattern. */
interface Piece {
  accepts(character: string): boolean;
  isOptional: boolean;
  repeats: boolean;
  /** It stands for whole folders, so it takes nothing, or text that ends in "/". */
  isFolders?: boolean;
}

const TOKEN = /\*\*\/|\*\*|\*|(\\.|\[[^\]]+\]|.)([?+]?)/gsu;

/**
 * GitHub's filter for branches and paths: the last pattern that matches decides, and one that starts with "!" says no.
 * These are not a shell's patterns: `?` and `+` apply to the character before them, and `**` crosses folders anywhere.
 */
export function compileFilter(patterns: string[]): (name: string) => boolean {
  const rules = patterns.map((pattern) => ({
    includes: !pattern.startsWith('!'),
    pieces: piecesOf(pattern.replace(/^!/, '')),
  }));
  return (name) => rules.findLast(({ pieces }) => matches(pieces, [...name]))?.includes ?? false;
}

function piecesOf(pattern: string): Piece[] {
  return [...pattern.matchAll(TOKEN)].map(([token, atom, count]): Piece => {
    if (atom !== undefined) return { accepts: acceptorOf(atom), isOptional: count === '?', repeats: count === '+' };
    const accepts = (character: string) => token !== '*' || character !== '/';
    return { accepts, isOptional: true, repeats: true, isFolders: token === '**/' };
  });
}

function acceptorOf(atom: string): Piece['accepts'] {
  if (!/^\[.+\]$/s.test(atom)) {
    const literal = atom.replace(/^\\(?=.)/s, '');
    return (character) => character === literal;
  }
  const ranges = [...atom.slice(1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) => ranges.some(([, first = '', last = first]) => first <= character && character <= last);
}

/** It follows every position at once, since a regular expression could take for ever on a checkout's pattern. */
function matches(pieces: Piece[], text: string[]): boolean {
  let positions = [0];
  for (const { accepts, isOptional, repeats, isFolders } of pieces) {
    const next = new Set(isOptional ? positions : []);
    let covered = -1;
    for (const start of positions) {
      if (repeats && start < covered) continue;
      for (covered = start; covered < text.length && accepts(text[covered] as string); ) {
        if (text[covered++] === '/' || !isFolders) next.add(covered);
        if (!repeats) break;
      }
    }
    positions = [...next].sort((a, b) => a - b);
    if (positions.length === 0) return false;
  }
  return positions.includes(text.length);
}

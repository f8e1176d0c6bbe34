import type { Problem, Rules } from './types.ts';

/** The key that can excuse each outcome, which is also its problem's code. */
const KEYS: Record<string, 'allow_skips' | 'allow_xfails'> = {
  skipped: 'allow_skips',
  'module-skipped': 'allow_skips',
  xfailed: 'allow_xfails',
  xpassed: 'allow_xfails',
};

const MAX_SUGGESTED = 20;

/** Whether a pattern of the suite matches the whole of a skip's or an xfail's id, or of its reason. */
export function isAllowed(rules: Rules, event: { id: string; outcome: string; reason?: string | undefined }): boolean {
  const key = KEYS[event.outcome];
  const patterns = (key && rules[key]) ?? [];
  return patterns.some((pattern) => matches(pattern, event.id) || matches(pattern, event.reason ?? ''));
}

/** Gives each skip and xfail one line of configuration that would allow them all, with what the suite allows already. */
export function withLinesToPaste(rules: Rules, problems: readonly Problem[]): Problem[] {
  const fixFor = (key: (typeof KEYS)[string]) => {
    const needed = patternsFor(problems.filter(({ code }) => KEYS[code] === key));
    const patterns = [...(rules[key] ?? []), ...needed.slice(0, MAX_SUGGESTED)].map((text) => JSON.stringify(text));
    const remedy = key === 'allow_skips' ? 'Provide what is missing' : 'Remove the xfail mark once the case works';
    const which = needed.length > MAX_SUGGESTED ? `the first ${MAX_SUGGESTED}` : 'this';
    return `${remedy}, or allow ${which} under [suites.${rules.name}]:\n${key} = [${patterns.join(', ')}]`;
  };
  const fixes = { allow_skips: fixFor('allow_skips'), allow_xfails: fixFor('allow_xfails') };
  return problems.map((problem) => {
    const key = KEYS[problem.code];
    return key ? { ...problem, fix: fixes[key] } : problem;
  });
}

/** A reason that several share, and otherwise the id. */
function patternsFor(problems: Problem[]): string[] {
  const subjects = new Map<string | undefined, Set<string | undefined>>();
  for (const { reason, subject } of problems) subjects.set(reason, (subjects.get(reason) ?? new Set()).add(subject));
  const isShared = (reason: string) => (subjects.get(reason)?.size ?? 0) > 1;
  return [...new Set(problems.map(({ reason, subject = '' }) => (reason && isShared(reason) ? reason : subject)))];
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

import type { Problem } from './types.ts';

export const MAX_PROBLEMS_PER_CODE = 20;

/** Keeps the first problems of each code and counts the rest, so that one broken fixture does not bury the others. */
export function capProblems(problems: readonly Problem[]): Problem[] {
  const counts = new Map<string, number>();
  const kept = problems.filter(({ code }) => {
    const count = (counts.get(code) ?? 0) + 1;
    counts.set(code, count);
    return count <= MAX_PROBLEMS_PER_CODE;
  });
  const overflows = [...counts]
    .filter(([, count]) => count > MAX_PROBLEMS_PER_CODE)
    .map(([code, count]) => ({ code, message: `and ${count - MAX_PROBLEMS_PER_CODE} more "${code}" problems` }));
  return [...kept, ...overflows];
}

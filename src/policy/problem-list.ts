import type { Problem } from './types.ts';

export const MAX_PROBLEMS_PER_CODE = 20;

/** Keeps the first problems of each code and counts the rest, so that one broken fixture does not bury the others. */
export class ProblemList {
  readonly #kept: Problem[] = [];
  readonly #counts = new Map<string, number>();

  add(problem: Problem): void {
    const count = (this.#counts.get(problem.code) ?? 0) + 1;
    this.#counts.set(problem.code, count);
    if (count <= MAX_PROBLEMS_PER_CODE) this.#kept.push(problem);
  }

  get isEmpty(): boolean {
    return this.#kept.length === 0;
  }

  toArray(): Problem[] {
    const overflows = [...this.#counts]
      .filter(([, count]) => count > MAX_PROBLEMS_PER_CODE)
      .map(([code, count]) => ({ code, message: `and ${count - MAX_PROBLEMS_PER_CODE} more "${code}" problems` }));
    return [...this.#kept, ...overflows];
  }
}

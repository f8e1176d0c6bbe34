import { EXPRESSION, type ExpressionScope, fillText } from '../../workflows/syntax/evaluate.ts';
import { Unreadable } from '../../workflows/unread.ts';

/** The source of each expression in any part of a value, without its strings. `condition` needs no `${{ }}`. */
export function sourcesIn(value: unknown, condition = ''): string[] {
  const embedded = textsIn(value).flatMap((text) => [...text.matchAll(EXPRESSION)].map(([, source = '']) => source));
  return [condition, ...embedded].map((source) => source.replace(/'[^']*'/g, "''"));
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(textsIn) : [];
}

/** Whether they have their value before the job starts. `variables` are those that no step can change. */
export function areKnown(sources: string[], variables: Set<string>): boolean {
  const text = sources.join('\n');
  const names = [...text.matchAll(/(?<![\w.-])env\b(?:\.([\w-]+))?/gi)].map(([, name = '']) => name);
  return !/(?<![\w.-])(steps|job|hashFiles)\b/i.test(text) && names.every((name) => variables.has(name));
}

/** For showing and for guessing: an expression without a value stays as it is written. */
export function fillWherePossible(text: string, scope: ExpressionScope): string {
  return text.replace(EXPRESSION, (expression) => {
    try {
      return fillText(expression, scope);
    } catch (error) {
      if (error instanceof Unreadable) return expression;
      throw error;
    }
  });
}

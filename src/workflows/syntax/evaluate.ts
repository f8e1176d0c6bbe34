import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import type { FunctionDefinition } from '@actions/expressions/funcs/info';
import { TokenType } from '@actions/expressions/lexer';
import { truthy } from '@actions/expressions/result';
import { messageOf } from '../../errors.ts';
import { oneLine, Unreadable } from '../unread.ts';
import { refuseLongText } from './limits.ts';
import { INSERT } from './shapes.ts';

/** All that an expression can read. */
export interface ExpressionScope {
  /** Plain data by name, such as `github` and `matrix`. One that is missing is an error to name. */
  contexts: object;
  /** Of what came before. With `skipped`, as after a skipped job, only `always()` holds. Default: `success`. */
  status?: 'success' | 'failure' | 'cancelled' | 'skipped';
  hashFiles?(patterns: string[]): string;
}

/** Group 1 is the source, and group 2 is empty if the expression is not closed. */
export const EXPRESSION = /\$\{\{((?:'[^']*'?|[^'}]|\}(?!\}))*)(\}\}|$)/g;
const STATUS_FUNCTION = /^(success|failure|cancelled|always)$/i;

/** The value of an expression without its `${{ }}`. It throws `Unreadable`, with the fault as its cause. */
export function evaluate(source: string, scope: ExpressionScope): data.ExpressionData {
  const functions = functionsOf(scope);
  try {
    const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(scope.contexts), functions).parse();
    const byName = new Map(functions.map((each) => [each.name.toLowerCase(), each]));
    return new Evaluator(tree, toData(scope.contexts) as data.Dictionary, byName).evaluate();
  } catch (cause) {
    throw new Unreadable(`\`${oneLine(source)}\` has no value: ${oneLine(messageOf(cause), 200)}`, { cause });
  }
}

/** Replaces each `${{ }}` with its value. */
export function fillText(text: string, scope: ExpressionScope): string {
  let added = '';
  return refuseLongText(text).replace(EXPRESSION, (_, source: string, end: string) => {
    if (!end) throw new Unreadable(`\`${oneLine(source)}\` lacks its closing }}`);
    const value = evaluate(source, scope).coerceString();
    added = refuseLongText(added + value);
    return value;
  });
}

/** Like `fillText` for any YAML value, where a lone expression keeps its type. */
export function fillData(value: unknown, scope: ExpressionScope): unknown {
  if (typeof value === 'string') {
    const source = loneExpression(value);
    return source === undefined ? fillText(value, scope) : fromData(evaluate(source, scope));
  }
  if (typeof value !== 'object' || value === null) return value;
  // In a list, an expression that gives a list adds its items.
  if (Array.isArray(value)) {
    return value.flatMap((item) => (typeof item === 'string' ? fillData(item, scope) : [fillData(item, scope)]));
  }
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      key === INSERT ? Object.entries(fillData(item, scope) ?? {}) : [[fillText(key, scope), fillData(item, scope)]],
    ),
  );
}

/** For `env`, `with` and `outputs`. */
export function fillTable(table: Record<string, string>, scope: ExpressionScope): Record<string, string> {
  const entries = Object.entries(fillData(table, scope) as object);
  return Object.fromEntries(entries.map(([name, value]) => [name, toData(value).coerceString()]));
}

/** Whether an `if` holds. Without a status function it also needs `success()`. */
export function conditionHolds(condition: string | undefined, scope: ExpressionScope): boolean {
  const text = condition?.trim() ? condition : 'success()';
  const embedded = [...refuseLongText(text).matchAll(EXPRESSION)].map(([, source = '']) => source);
  const namesStatus = (embedded.length > 0 ? embedded : [text]).some(callsStatusFunction);
  if (!namesStatus && (scope.status ?? 'success') !== 'success') return false;
  // As on GitHub, text around an expression makes the whole a string, which is true.
  return truthy(embedded.length > 0 ? toData(fillData(text, scope)) : evaluate(text, scope));
}

export function loneExpression(text: string): string | undefined {
  const [match] = refuseLongText(text).matchAll(EXPRESSION);
  return match?.[0] === text && match[2] ? match[1] : undefined;
}

export function fromData(value: data.ExpressionData): unknown {
  return JSON.parse(JSON.stringify(value, data.replacer));
}

function toData(value: unknown): data.ExpressionData {
  if (value instanceof data.Dictionary) return value;
  if (typeof value !== 'object' || value === null) return data.reviver('', value ?? null);
  if (Array.isArray(value)) return new data.Array(...value.map(toData));
  return new data.Dictionary(...Object.entries(value).map(([key, item]) => ({ key, value: toData(item) })));
}

function callsStatusFunction(source: string): boolean {
  try {
    return new Lexer(source)
      .lex()
      .tokens.some(
        ({ lexeme }, index, all) => STATUS_FUNCTION.test(lexeme) && all[index + 1]?.type === TokenType.LEFT_PAREN,
      );
  } catch {
    // Evaluating it reports the fault.
    return true;
  }
}

function functionsOf({ status = 'success', hashFiles }: ExpressionScope): FunctionDefinition[] {
  const statuses = ['success', 'failure', 'cancelled', 'always'].map((name) => ({
    name,
    minArgs: 0,
    maxArgs: 255,
    call: () => new data.BooleanData(name === 'always' || name === status),
  }));
  if (!hashFiles) return statuses;
  const call = (...patterns: data.ExpressionData[]) =>
    new data.StringData(hashFiles(patterns.map((pattern) => pattern.coerceString())));
  return [...statuses, { name: 'hashFiles', minArgs: 1, maxArgs: 255, call }];
}

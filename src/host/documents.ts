import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { suggestName } from './nearest.ts';
import { decodeText, MAX_NESTING } from './text.ts';

export function parseToml(bytes: Uint8Array, file: string): unknown {
  // The parser would keep a CR inside a multi-line command.
  const text = decodeText(bytes, file).replaceAll('\r\n', '\n');
  try {
    return parse(text, { maxDepth: MAX_NESTING });
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    // Without the lines that the parser quotes, which may hold a password.
    const message = `${file}:${cause.line}:${cause.column}: ${cause.message.split('\n')[0]}`;
    throw new UsageError('config', message, { fix: describeLookalike(text.split('\n')[cause.line - 1] ?? '') });
  }
}

/** What an editor does not show, or shows as the character that was meant. */
function describeLookalike(line: string): string | undefined {
  const code = /[\r\u00a0\u200b\u2018-\u201d\u3000\uff01-\uff5e]/.exec(line)?.[0].charCodeAt(0);
  const name = code?.toString(16).toUpperCase().padStart(4, '0');
  return name && `That line has U+${name}, where TOML needs a plain space, quote, sign or line end.`;
}

/** Checks a parsed document, and names the file and key of each mistake. */
export function validate<Schema extends z.ZodType>(schema: Schema, document: unknown, file: string): z.output<Schema> {
  // Compiling a validator costs more than it saves on one small document.
  const result = schema.safeParse(document, { jitless: true, reportInput: true });
  if (result.success) return result.data;
  const mistakes = result.error.issues.flatMap((issue) => describe(issue, []));
  throw new UsageError(
    'config',
    mistakes
      .slice(0, 10)
      .map((mistake) => `${file}: ${mistake}`)
      .join('\n'),
  );
}

/** A table that refuses unknown keys and suggests the nearest known one. */
export function table<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key "${key}". ${suggestName(key, Object.keys(shape))}`).join(' ')
        : undefined,
  });
}

function describe(issue: z.core.$ZodIssue, parent: PropertyKey[]): string[] {
  const keys = [...parent, ...issue.path];
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => describe(inner, keys));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    const [meant = []] = issue.errors.toSorted((first, second) => misfitOf(first) - misfitOf(second));
    return meant.flatMap((inner) => describe(inner, keys));
  }
  const isMissing = issue.code === 'invalid_type' && issue.input === undefined;
  const message = isMissing ? 'this key is required' : issue.message.replace('Invalid input: ', '');
  return [keys.length > 0 ? `${keys.join('.')}: ${message}` : message];
}

/** How badly a value's shape fits one alternative of a union. The best fit is the one that its author meant. */
function misfitOf(issues: z.core.$ZodIssue[]): number {
  return issues.reduce((sum, issue) => {
    if (issue.code === 'unrecognized_keys') return sum + issue.keys.length;
    return issue.code === 'invalid_type' && issue.path.length === 0 ? sum + 1 : sum;
  }, 0);
}

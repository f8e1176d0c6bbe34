import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { truthy } from '@actions/expressions/result';
import { containerIdOf, isKnown, refuseLongText, TEMP, UNKNOWN, WORKSPACE } from './markers.ts';

/** What an expression can know without a runner. */
export interface Scope {
  matrix: Record<string, unknown>;
  env: ReadonlyMap<string, { value: string }>;
  /** For each service, the port on localhost of each port of the container. */
  ports: Record<string, Record<string, string>>;
  /** Those of a composite action. */
  inputs?: Record<string, string>;
}

const EXPRESSION = /\$\{\{((?:'[^']*'?|[^'}]|\}(?!\}))*)(\}\}|$)/g;
const CONTEXTS = ['matrix', 'env', 'github', 'runner', 'job', 'inputs'];
/** We read the run in which every step succeeds. */
const STATUS = new Map(
  Object.entries({ success: true, always: true, failure: false, cancelled: false }).map(([name, result]) => [
    name,
    { name, minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(result) },
  ]),
);

/** Replaces each `${{ }}` with its value, or with `UNKNOWN`. */
export function interpolate(text: string, scope: Scope): string {
  let added = '';
  return refuseLongText(text).replace(EXPRESSION, (_, source: string, end: string) => {
    const value = (end ? evaluate(source, scope)?.coerceString() : undefined) ?? UNKNOWN;
    added = refuseLongText(added + value);
    return value;
  });
}

/** Like `interpolate` for any YAML value, where a lone expression keeps its type. */
export function interpolateData(value: unknown, scope: Scope): unknown {
  return JSON.parse(JSON.stringify(value ?? null), (_, item: unknown) => {
    if (typeof item !== 'string') return item;
    const source = loneExpression(item);
    if (source === undefined) return interpolate(item, scope);
    const result = evaluate(source, scope);
    return result ? JSON.parse(JSON.stringify(result, data.replacer)) : UNKNOWN;
  });
}

/** Whether an `if:` holds, or undefined when only the runner can tell. */
export function holds(condition: string | undefined, scope: Scope): boolean | undefined {
  if (!condition) return true;
  const result = evaluate(loneExpression(condition) ?? condition, scope);
  return result && truthy(result);
}

function loneExpression(text: string): string | undefined {
  const [match] = refuseLongText(text).matchAll(EXPRESSION);
  return match?.[0] === text && match[2] ? match[1] : undefined;
}

function evaluate(source: string, scope: Scope): data.ExpressionData | undefined {
  try {
    const expression = new Parser(new Lexer(source).lex().tokens, CONTEXTS, [...STATUS.values()]).parse();
    return new Evaluator(expression, contextOf(scope), STATUS).evaluate();
  } catch {
    // Secrets, events, outputs of steps and hashFiles() all end here.
    return undefined;
  }
}

function contextOf({ matrix, env, ports, inputs = {} }: Scope): data.Dictionary {
  const services = Object.entries(ports).map(([name, mapped]) => [name, { id: containerIdOf(name), ports: mapped }]);
  const context = partlyKnown({
    env: Object.fromEntries([...env].map(([name, { value }]) => [name, value])),
    inputs,
    github: { workspace: WORKSPACE },
    runner: { os: 'Linux', temp: TEMP },
    job: { services: Object.fromEntries(services) },
  });
  context.add('matrix', JSON.parse(JSON.stringify(matrix), data.reviver));
  return context;
}

function partlyKnown(values: object): data.Dictionary {
  const dictionary = new PartlyKnown();
  for (const [key, value] of Object.entries(values)) {
    if (typeof value !== 'string') dictionary.add(key, partlyKnown(value));
    else if (isKnown(value)) dictionary.add(key, new data.StringData(value));
  }
  return dictionary;
}

/** GitHub reads a missing key as null. Here it may only be missing from what we know, so it must not become a value. */
class PartlyKnown extends data.Dictionary {
  override get(key: string): data.ExpressionData {
    return super.get(key) ?? this.pairs();
  }

  override values(): never {
    return this.pairs();
  }

  override pairs(): never {
    throw new Error('known only to the runner');
  }
}

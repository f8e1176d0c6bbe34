import { data } from '@actions/expressions';
import { truthy } from '@actions/expressions/result';
import { EXPRESSION, evaluate, fromData, loneExpression } from '../syntax/evaluate.ts';
import { refuseLongText } from '../syntax/limits.ts';
import { containerIdOf, isKnown, TEMP, UNKNOWN, WORKSPACE } from './markers.ts';

/** What an expression can know without a runner. */
export interface Scope {
  matrix: Record<string, unknown>;
  env: ReadonlyMap<string, { value: string }>;
  /** For each service, the port on localhost of each port of the container. */
  ports: Record<string, Record<string, string>>;
  /** Those of a composite action. */
  inputs?: Record<string, string>;
  /** What started the workflow. */
  event?: string;
}

/** Replaces each `${{ }}` with its value, or with `UNKNOWN`. */
export function interpolate(text: string, scope: Scope): string {
  let added = '';
  return refuseLongText(text).replace(EXPRESSION, (_, source: string, end: string) => {
    const value = (end ? evaluateIfKnown(source, scope)?.coerceString() : undefined) ?? UNKNOWN;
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
    const result = evaluateIfKnown(source, scope);
    return result ? fromData(result) : UNKNOWN;
  });
}

/** Whether an `if:` holds, or undefined when only the runner can tell. */
export function holds(condition: string | undefined, scope: Scope): boolean | undefined {
  if (!condition) return true;
  const result = evaluateIfKnown(loneExpression(condition) ?? condition, scope);
  return result && truthy(result);
}

/** We read the run in which every step succeeds. */
function evaluateIfKnown(source: string, scope: Scope): data.ExpressionData | undefined {
  try {
    return evaluate(source, { contexts: contextsOf(scope) });
  } catch {
    // Secrets, events, outputs of steps and hashFiles() all end here.
    return undefined;
  }
}

function contextsOf({ matrix, env, ports, inputs = {}, event = UNKNOWN }: Scope): object {
  const services = Object.entries(ports).map(([name, mapped]) => [name, { id: containerIdOf(name), ports: mapped }]);
  return {
    matrix,
    env: partlyKnown(Object.fromEntries([...env].map(([name, { value }]) => [name, value]))),
    inputs: partlyKnown(inputs),
    github: partlyKnown({ workspace: WORKSPACE, event_name: event }),
    runner: partlyKnown({ os: 'Linux', temp: TEMP }),
    job: partlyKnown({ services: Object.fromEntries(services) }),
  };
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

import path from 'node:path';
import { NotCovered } from '../../errors.ts';
import { type ExpressionScope, fillTable } from '../../workflows/syntax/evaluate.ts';
import { LIMITS } from '../../workflows/syntax/limits.ts';
import { type LocalAction, parseAction } from '../../workflows/syntax/steps.ts';
import { oneLine, reasonOf } from '../../workflows/unread.ts';
import { type ActionContext, StepFailure } from './action.ts';

export function isLocal(uses: string): boolean {
  return uses.startsWith('./');
}

/** A composite action of the checkout. `depth` counts those that it is used in. */
export async function loadLocal(uses: string, read: ActionContext['read'], depth: number): Promise<LocalAction> {
  if (depth >= LIMITS.scriptDepth) throw new NotCovered(`its actions nest deeper than ${LIMITS.scriptDepth}`);
  for (const name of ['action.yml', 'action.yaml']) {
    const file = path.posix.join(uses, name);
    const text = await read(file);
    try {
      if (text !== undefined) return parseAction(Buffer.from(text), file);
    } catch (error) {
      throw new NotCovered(`${oneLine(file)} cannot run here: ${reasonOf(error)}`);
    }
  }
  if (await read(path.posix.join(uses, 'Dockerfile'))) throw new NotCovered(`${oneLine(uses)} is a Docker action`);
  throw new StepFailure(`there is no action.yml in ${uses}`);
}

/** Its `inputs` context. */
export function localInputs(action: LocalAction, given: Record<string, string>, scope: ExpressionScope) {
  const lowered = (table: Record<string, string>) =>
    Object.entries(fillTable(table, scope)).map(([name, value]): [string, string] => [name.toLowerCase(), value]);
  const values = new Map(lowered(given));
  const defaults = Object.entries(action.inputs)
    .filter(([name]) => !values.has(name.toLowerCase()))
    .map(([name, input]) => [name, input?.default ?? '']);
  return Object.fromEntries([...lowered(Object.fromEntries(defaults)), ...values]);
}

import { type ExpressionScope, fillData, fillTable } from '../syntax/evaluate.ts';
import type { Job } from '../syntax/shapes.ts';
import { eventsOf, WORKFLOWS, type Workflow } from '../syntax/workflow.ts';
import { oneLine, Unreadable } from '../unread.ts';

const EMPTY: Record<string, unknown> = { boolean: false, number: 0, string: '' };

type Declared = [name: string, settings: Record<string, unknown>];

/** The name of the repository's own workflow that a job calls. */
export function calledBy({ uses }: Job): string | undefined {
  const prefix = `./${WORKFLOWS}/`;
  return uses?.startsWith(prefix) ? uses.slice(prefix.length) : undefined;
}

/** The `inputs` context of a called workflow. It throws `Unreadable` for a call that GitHub would refuse. */
export function inputsOf(called: Workflow, job: Job, scope: ExpressionScope): Record<string, unknown> {
  if (!eventsOf(called).workflow_call) throw new Unreadable(`${called.name} lacks \`on: workflow_call\``);
  const values = Object.entries(Object(fillData(job.with, scope)));
  const given = new Map(values.map(([name, value]) => [name.toLowerCase(), value]));
  const inputs = declared(called, 'inputs').map(([name, { type, required, default: fallback }]) => {
    if (required && !given.has(name.toLowerCase()))
      throw new Unreadable(`${called.name} needs the input "${oneLine(name)}"`);
    const value = given.get(name.toLowerCase()) ?? fillData(fallback, scope) ?? EMPTY[`${type}`];
    given.delete(name.toLowerCase());
    return [name, type === 'string' ? `${value}` : value];
  });
  for (const name of given.keys()) throw new Unreadable(`${called.name} has no input "${oneLine(name)}"`);
  return Object.fromEntries(inputs);
}

/** `scope` has the `jobs` context. */
export function outputsOf(called: Workflow, scope: ExpressionScope): Record<string, string> {
  const outputs = declared(called, 'outputs').map(([name, { value }]) => [name, `${value ?? ''}`]);
  return fillTable(Object.fromEntries(outputs), scope);
}

function declared(workflow: Workflow, key: 'inputs' | 'outputs'): Declared[] {
  const table = Object(eventsOf(workflow).workflow_call?.[key]);
  return Object.entries(table).map(([name, settings]) => [name, Object(settings)]);
}

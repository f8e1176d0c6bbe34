import { eventsOf, listOf, type Workflow } from '../syntax/workflow.ts';
import { oneLine } from '../unread.ts';
import { compileFilter } from './patterns.ts';

/** What every pull request goes through, in its order. They are also GitHub's default `types`. */
const ACTIVITIES = ['opened', 'synchronize', 'reopened'];

/** A filter on what is not known counts as passed. */
export interface Target {
  branch?: string | undefined;
  changedFiles?: (() => Promise<string[]>) | undefined;
}

/** What starts the workflow in a pull request, if anything does. */
export function activityOf(workflow: Workflow): string | undefined {
  const filters = eventsOf(workflow).pull_request;
  const types = listOf(filters?.types);
  return filters && ACTIVITIES.find((activity) => types.length === 0 || types.includes(activity));
}

export async function whyNotStarted(workflow: Workflow, { branch, changedFiles }: Target): Promise<string | undefined> {
  const events = eventsOf(workflow);
  const filters = events.pull_request;
  if (!filters) return `it starts only on ${oneLine(Object.keys(events).join(', '))}`;
  if (!activityOf(workflow))
    return `it starts only when a pull request is ${oneLine(listOf(filters.types).join(', '))}`;
  if (branch !== undefined && filterOf(filters, 'branches')?.(branch) === false) {
    return `it does not start for a pull request into ${oneLine(branch)}`;
  }
  const passes = filterOf(filters, 'paths');
  if (passes && changedFiles && !(await changedFiles()).some(passes)) {
    return filters.paths ? 'no changed file matches its `paths`' : 'no changed file is outside its `paths-ignore`';
  }
  return undefined;
}

function filterOf(filters: Record<string, unknown>, key: string): ((name: string) => boolean) | undefined {
  const [only, ignored] = [listOf(filters[key]), listOf(filters[`${key}-ignore`])];
  if (only.length > 0) return compileFilter(only);
  if (ignored.length === 0) return undefined;
  const isIgnored = compileFilter(ignored);
  return (name) => !isIgnored(name);
}

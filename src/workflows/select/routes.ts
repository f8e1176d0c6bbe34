import { UsageError } from '../../errors.ts';
import { suggestName } from '../../host/nearest.ts';
import type { Combination } from '../syntax/matrix.ts';
import { eventsOf, type Workflow } from '../syntax/workflow.ts';
import { oneLine } from '../unread.ts';

/** A job, and perhaps one of its combinations: by the tag that a person typed, or else by its values. */
export interface Stop {
  id: string;
  tag?: string | undefined;
  matrix?: Combination | undefined;
}

/** The way to a job: its workflow, then each job that calls another workflow, then itself. */
export interface Route {
  workflow: string;
  stops: Stop[];
}

/** A job's id, with its file's name where another workflow of pull requests has that id too. */
export function shortNameOf(workflows: Workflow[], workflow: Workflow, id: string): string {
  const isShared = workflows.some(
    (other) =>
      other !== workflow &&
      eventsOf(other).pull_request &&
      Object.keys(other.jobs).some((each) => each.toLowerCase() === id.toLowerCase()),
  );
  if (!isShared) return id;
  const stem = ({ name }: Workflow) => name.replace(/\.\w+$/, '').replace(/[^\w-]+/g, '-');
  const twins = workflows.filter((other) => stem(other).toLowerCase() === stem(workflow).toLowerCase());
  return `${stem(workflow)}${twins.length > 1 ? twins.indexOf(workflow) + 1 : ''}.${id}`;
}

/** A job's name, id or label. `@` starts a combination, and `/` or `+` a job of the workflow that it calls. */
export function parseRoute(text: string, workflows: Workflow[]): Route {
  const [, file, rest = ''] = /^(?:(?:.*[\\/])?(.*)#)?(.*)$/s.exec(text) ?? [];
  const [first, ...others] = rest.split(/[/+]/).map((part): Stop => {
    const [id = '', tag] = part.split('@');
    return { id, tag };
  }) as [Stop, ...Stop[]];
  const jobs = workflows.flatMap((workflow) =>
    Object.keys(workflow.jobs).map((id) => ({ workflow, id, short: shortNameOf(workflows, workflow, id) })),
  );
  const fitting = jobs.filter(({ workflow, id, short }) =>
    file === undefined ? [id, short].includes(first.id) : workflow.name === file && id === first.id,
  );
  const started = fitting.filter(({ workflow }) => eventsOf(workflow).pull_request);
  const found = started.length > 0 ? started : fitting;
  const nameOf = ({ workflow, id }: (typeof jobs)[number]) => `${workflow.name}#${id}`;
  if (!found[0]) {
    const valid = jobs.map((job) => (file === undefined ? job.short : nameOf(job)));
    throw new UsageError('no-job', `there is no job "${oneLine(text)}"`, { fix: suggestName(text, valid) });
  }
  if (found.length > 1) {
    throw new UsageError('usage', `several workflows have a job "${first.id}"`, {
      fix: `Name one of: ${found.map(nameOf).join(', ')}`,
    });
  }
  return { workflow: found[0].workflow.name, stops: [{ ...first, id: found[0].id }, ...others] };
}

/** A name that a person typed must exist. One that `--compare` carries to the base need not. */
export function requireKnown(stops: Stop[], key: 'id' | 'tag', valid: string[], owner: string): void {
  const name = stops.map((stop) => (stop.matrix ? undefined : stop[key])).find((each) => each && !valid.includes(each));
  if (name === undefined) return;
  throw new UsageError('usage', `${owner} has no ${key === 'id' ? 'job' : 'combination'} "${oneLine(name)}"`, {
    fix: suggestName(name, valid.filter(Boolean)),
  });
}

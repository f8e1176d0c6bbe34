import { UsageError } from '../../errors.ts';
import type { ProjectFiles } from '../files.ts';
import { oneLine, Unreadable } from '../unread.ts';
import { checkShape, type WorkflowData, workflowShape } from './shapes.ts';
import { parseYaml, type YamlDocument } from './yaml.ts';

export const WORKFLOWS = '.github/workflows';

export interface Workflow extends WorkflowData, YamlDocument {
  /** The name of its file. */
  name: string;
  file: string;
  /** Its `name`, or else its path. */
  title: string;
}

export async function listWorkflows(files: ProjectFiles): Promise<string[]> {
  return (await files.list(WORKFLOWS)).filter((name) => /\.ya?ml$/i.test(name)).toSorted();
}

export async function loadWorkflow(files: ProjectFiles, name: string): Promise<Workflow> {
  const file = `${WORKFLOWS}/${name}`;
  const bytes = await files.read(file).catch((error) => {
    throw error instanceof UsageError ? new Unreadable(oneLine(error.message, 200)) : error;
  });
  if (!bytes) throw new Unreadable('the file does not exist');
  const document = parseYaml(bytes);
  const { name: title, ...content } = checkShape(workflowShape, document.data);
  return { ...document, ...content, name, file, title: title || file };
}

/** Each event of `on` with its settings, whichever form it is written in. */
export function eventsOf({ on }: Workflow): Record<string, Record<string, unknown>> {
  const isTable = typeof on === 'object' && on !== null && !Array.isArray(on);
  const entries = isTable ? Object.entries(on) : listOf(on).map((event) => [event, {}]);
  return Object.fromEntries(entries.map(([event, settings]) => [event, Object(settings)]));
}

/** The ids of the jobs that a job needs, spelt as they are defined: GitHub ignores their letter case. */
export function needsOf({ jobs }: Workflow, id: string): string[] {
  const defined = (need: string) => Object.keys(jobs).find((each) => each.toLowerCase() === need.toLowerCase());
  return listOf(Object(jobs[id]).needs).map((need) => defined(need) ?? need);
}

/** For a key that takes one text or a list of them. */
export function listOf(value: unknown): string[] {
  return [value ?? []].flat().map(String);
}

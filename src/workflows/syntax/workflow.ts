import { UsageError } from '../../errors.ts';
import type { ProjectFiles } from '../files.ts';
import { oneLine, Unreadable } from '../unread.ts';
import { checkShape, type WorkflowData, workflowShape } from './shapes.ts';
import { parseYaml, type YamlDocument } from './yaml.ts';

export const WORKFLOWS = '.github/workflows';

export interface Workflow extends WorkflowData, YamlDocument {
  name: string;
  file: string;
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
  return { ...document, ...checkShape(workflowShape, document.data), name, file };
}

import { UsageError } from '../../errors.ts';
import type { ProjectFiles } from '../files.ts';
import { listWorkflows, loadWorkflow, WORKFLOWS, type Workflow } from '../syntax/workflow.ts';
import { oneLine, reasonOf } from '../unread.ts';

const MAX_SHOWN = 10;

/** By file name. A file that cannot be read has the error that says why. */
export type Workflows = Map<string, Workflow | UsageError>;

export async function readWorkflows(files: ProjectFiles): Promise<Workflows> {
  const read = (name: string) =>
    loadWorkflow(files, name).catch((error) => {
      const [, line = 1, message = ''] = /^(?:line (\d+): )?(.*)/s.exec(reasonOf(error)) ?? [];
      return invalidWorkflow(`${WORKFLOWS}/${name}`, [{ line: Number(line), message }]);
    });
  const names = await listWorkflows(files);
  return new Map(await Promise.all(names.map(async (name) => [name, await read(name)] as const)));
}

/** It throws if GitHub would refuse the workflow. */
export async function requireValid(workflow: Workflow | UsageError): Promise<Workflow> {
  if (workflow instanceof UsageError) throw workflow;
  const { mistakesIn } = await import('../syntax/validate.ts');
  const mistakes = mistakesIn(workflow);
  if (mistakes.length > 0) throw invalidWorkflow(workflow.file, mistakes);
  return workflow;
}

export function invalidWorkflow(file: string, mistakes: { line: number; message: string }[]): UsageError {
  const shown = oneLine(file, 200);
  const lines = mistakes.slice(0, MAX_SHOWN).map(({ line, message }) => `${shown}:${line}: ${message}`);
  const pattern = JSON.stringify(`${shown.slice(WORKFLOWS.length + 1)}#*`);
  return new UsageError('workflow', lines.join('\n'), {
    fix: `Correct the workflow, or check the others with this in contracts.toml: check.leave_out = [${pattern}]`,
  });
}

/**
 * The repository that the workflows themselves ask for, as in `if: github.repository == 'owner/name'`.
 * A clone of a fork does not know it, and would skip the jobs that its pull request runs.
 */
export function repositoryNamedIn(workflows: Workflows, known: string): string {
  const texts = [...workflows.values()].flatMap((each) => (each instanceof UsageError ? [] : each.text)).join('\n');
  const named = [...texts.matchAll(/github\.repository(_owner)? *== *'([\w./-]+)'/g)].map(([, isOwner, name = '']) =>
    isOwner ? `${name}/${known.split('/')[1]}` : name,
  );
  const whole = named.find((name) => texts.includes(`'${name}'`));
  return named.some((name) => name.toLowerCase() === known.toLowerCase()) ? known : (whole ?? named[0] ?? known);
}

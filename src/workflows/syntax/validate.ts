import { FeatureFlags } from '@actions/expressions/features';
import { convertJob } from '@actions/workflow-parser/model/converter/job';
import type { MappingDefinition } from '@actions/workflow-parser/templates/schema/mapping-definition';
import { TemplateContext, TemplateValidationErrors } from '@actions/workflow-parser/templates/template-context';
import { readTemplate } from '@actions/workflow-parser/templates/template-reader';
import { NoOperationTraceWriter } from '@actions/workflow-parser/templates/trace-writer';
import { getWorkflowSchema } from '@actions/workflow-parser/workflows/workflow-schema';
import { YamlObjectReader } from '@actions/workflow-parser/workflows/yaml-object-reader';
import { suggestName } from '../../host/nearest.ts';
import { oneLine } from '../unread.ts';
import { eventsOf, needsOf, type Workflow } from './workflow.ts';

export interface Mistake {
  line: number;
  message: string;
}

/** The library is written for an editor. GitHub itself accepts an expression for any table, and an empty image. */
const ONLY_IN_EDITOR = /Unexpected type '\w*Expression|image cannot be empty/;

/** Why GitHub would refuse a workflow. */
export function mistakesIn(workflow: Workflow): Mistake[] {
  const found = schemaMistakes(workflow);
  return found.length > 0 ? found : [...eventMistakes(workflow), ...needsMistakes(workflow)];
}

function schemaMistakes({ file, text }: Workflow): Mistake[] {
  const context = new TemplateContext(
    new TemplateValidationErrors(),
    getWorkflowSchema(),
    new NoOperationTraceWriter(),
  );
  context.state.featureFlags = new FeatureFlags({ all: true });
  const id = context.getFileId(file);
  const root = readTemplate(context, 'workflow-root', new YamlObjectReader(id, text), id);
  const tables = context.errors.getErrors().length > 0 ? [] : [...(root?.assertMapping('the workflow') ?? [])];
  for (const { key, value } of tables.find(({ key }) => `${key}` === 'jobs')?.value.assertMapping('jobs') ?? []) {
    try {
      convertJob(context, key.assertString('a job'), value.assertMapping('a job'));
    } catch (error) {
      context.error(key, error);
    }
  }
  return context.errors
    .getErrors()
    .filter(({ rawMessage }) => !ONLY_IN_EDITOR.test(rawMessage))
    .map(({ range, rawMessage }) => ({ line: range?.start.line ?? 1, message: oneLine(rawMessage, 300) }));
}

function* eventMistakes(workflow: Workflow): Generator<Mistake> {
  const known = Object.keys((getWorkflowSchema().getDefinition('on-mapping-strict') as MappingDefinition).properties);
  const events = Object.entries(eventsOf(workflow));
  if (events.length === 0) yield { line: workflow.lineOf(['on']), message: '`on` names no event' };
  for (const [event, filters] of events) {
    const line = workflow.lineOf(['on', event]);
    if (!known.includes(event))
      yield { line, message: `"${oneLine(event)}" is no event. ${suggestName(event, known)}` };
    for (const key of ['branches', 'paths']) {
      if (filters[key] && filters[`${key}-ignore`]) yield { line, message: `it has both ${key} and ${key}-ignore` };
    }
  }
}

function* needsMistakes(workflow: Workflow): Generator<Mistake> {
  const ids = Object.keys(workflow.jobs);
  if (ids.length === 0) yield { line: workflow.lineOf(['jobs']), message: 'it has no job' };
  for (const id of ids) {
    const line = workflow.lineOf(['jobs', id, 'needs']);
    const reached = new Set(needsOf(workflow, id));
    for (const need of [...reached].filter((each) => !ids.includes(each))) {
      yield { line, message: `"${id}" needs "${oneLine(need)}", which is no job. ${suggestName(need, ids)}` };
    }
    for (const need of reached) for (const further of needsOf(workflow, need)) reached.add(further);
    if (reached.has(id)) yield { line, message: `"${id}" needs itself, through its \`needs\`` };
  }
}

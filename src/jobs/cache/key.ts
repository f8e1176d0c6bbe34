import { runnerContext } from '../../workflows/select/github.ts';
import { evaluate } from '../../workflows/syntax/evaluate.ts';
import { sourcesIn } from '../plan/expressions.ts';
import type { JobPlan } from '../plan/plan.ts';
import type { SurveyedStep } from '../plan/survey.ts';

// The key holds all that cached steps can see, apart from the checkout's files, which are traced. It holds no more, so
// that a new commit installs nothing, and jobs that start alike share one install.

/** They differ from commit to commit or from job to job. A cached step gets one only if its text names it. */
const CHANGING = /^GITHUB_(SHA|HEAD_REF|BASE_REF|EVENT_PATH|JOB|WORKFLOW.*)$/;
const CONTEXT_PATH = /(?<![\w.-])(github|matrix|strategy|needs|inputs|vars|runner|job)\b(\.[a-z_][\w-]*)*/gi;

export interface CacheKey {
  inputs: unknown;
  /** Those of GitHub's variables that the steps get. */
  variables: Record<string, string>;
}

export function keyOf(
  plan: JobPlan,
  steps: SurveyedStep[],
  allVariables: Record<string, string>,
  platform: string,
): CacheKey {
  const definitions = steps.map(definitionOf);
  const text = JSON.stringify(definitions);
  const variables = Object.entries(allVariables).filter(([name]) => !CHANGING.test(name) || text.includes(name));
  const sources = sourcesIn(definitions, conditionsOf(steps).join('\n')).join('\n');
  const contexts = { ...plan.contexts, runner: runnerContext(platform), job: { services: plan.services } };
  const paths = [...new Set(sources.match(CONTEXT_PATH))];
  if (text.includes('GITHUB_EVENT_PATH')) paths.push('github.event');
  const values = paths.map((path) => [path, evaluate(`toJSON(${path})`, { contexts }).coerceString()]);
  const { env, defaults, hasContainer, checkout } = plan;
  return {
    inputs: [definitions, values, variables, env, defaults, hasContainer, checkout],
    variables: Object.fromEntries(variables),
  };
}

function definitionOf({ step, isSkipped, given, plan, local, children }: SurveyedStep): unknown {
  const { name: _name, file: _file, line: _line, with: inputs, ...rest } = step;
  if (isSkipped) return { id: step.id, if: step.if, env: step.env };
  return { ...rest, with: given ?? inputs, plan, local, children: children?.map(definitionOf) };
}

function conditionsOf(steps: SurveyedStep[]): string[] {
  return steps.flatMap(({ step, children = [] }) => [step.if ?? '', ...conditionsOf(children)]);
}

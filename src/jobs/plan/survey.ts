import { NotCovered } from '../../errors.ts';
import type { GithubContext } from '../../workflows/select/github.ts';
import { conditionHolds, fillTable } from '../../workflows/syntax/evaluate.ts';
import { LIMITS } from '../../workflows/syntax/limits.ts';
import type { LocalAction, PlacedStep } from '../../workflows/syntax/steps.ts';
import { stepName, Unreadable } from '../../workflows/unread.ts';
import { type ActionContext, type ActionPlan, type Inputs, StepFailure } from '../actions/action.ts';
import { isLocal, loadLocal, localInputs } from '../actions/local.ts';
import { findAction, inputsOf } from '../actions/table.ts';
import { areKnown, fillWherePossible, sourcesIn } from './expressions.ts';
import { usesWorkspace } from './workspace.ts';

/** What can be told of a step before the job starts. Running it decides all of this again. */
export interface SurveyedStep {
  step: PlacedStep;
  name: string;
  /** Its `if` is false while the job is green. */
  isSkipped: boolean;
  env: Record<string, string>;
  /** Its `run`, filled in. */
  script?: string;
  /** False if `script` may turn out otherwise. */
  isScriptKnown?: boolean;
  /** Of one of our actions: the inputs that count, filled in if no step can change them, and what it will do. */
  given?: Inputs;
  plan?: ActionPlan;
  /** Of a composite action. */
  local?: Pick<LocalAction, 'inputs' | 'outputs'>;
  children?: SurveyedStep[];
}

export interface SurveyScope {
  contexts: { github: GithubContext; env: Record<string, string> };
  read: ActionContext['read'];
  /** The variables that no step can change. */
  fixedVariables: Set<string>;
  /** False inside an action that may be skipped, or whose inputs are not known yet. */
  isCertain: boolean;
  depth: number;
  /** Shared by the whole job. */
  progress: { isUntouched: boolean; steps: number };
}

/** Throws `NotCovered` for a step that is sure to run and that we cannot run. */
export async function survey(steps: PlacedStep[], scope: SurveyScope): Promise<SurveyedStep[]> {
  const surveyed: SurveyedStep[] = [];
  for (const step of steps) {
    if (++scope.progress.steps > LIMITS.commands) throw new NotCovered(`it has more than ${LIMITS.commands} steps`);
    const found: SurveyedStep = { step, name: nameOf(step, scope), isSkipped: false, env: {} };
    await fillIn(found, scope).catch((error) => {
      // The step fails when its turn comes, as in CI.
      if (!(error instanceof Unreadable || error instanceof StepFailure)) throw error;
    });
    if (!found.isSkipped && usesWorkspace(step)) scope.progress.isUntouched = false;
    surveyed.push(found);
  }
  return surveyed;
}

/** Every step that may run in a green job, with those of composite actions. */
export function flatten(steps: SurveyedStep[]): SurveyedStep[] {
  return steps.filter(({ isSkipped }) => !isSkipped).flatMap((step) => [step, ...flatten(step.children ?? [])]);
}

export function nameOf({ name, run, uses }: PlacedStep, scope: Pick<SurveyScope, 'contexts'>): string {
  return stepName(fillWherePossible(name || run || uses?.replace(/@[0-9a-f]{40}$/, '') || '', scope));
}

async function fillIn(found: SurveyedStep, outer: SurveyScope): Promise<void> {
  const { step } = found;
  found.env = fillTable(step.env, { ...outer, hashFiles: () => '' });
  const scope = { ...outer, contexts: { ...outer.contexts, env: { ...outer.contexts.env, ...found.env } } };
  const ownNames = areKnown(sourcesIn(step.env), outer.fixedVariables) ? Object.keys(found.env) : [];
  const fixedVariables = new Set([...[...outer.fixedVariables].filter((name) => !(name in found.env)), ...ownNames]);
  const isDecided = outer.isCertain && areKnown(sourcesIn(undefined, step.if), fixedVariables);
  found.isSkipped = isDecided && !conditionHolds(step.if, scope);
  if (found.isSkipped) return;
  if (step.uses === undefined) {
    found.script = fillWherePossible(step.run ?? '', scope);
    const sources = sourcesIn([step.run, step.shell]).join('\n').trim();
    found.isScriptKnown = sources === '' || (outer.isCertain && areKnown([sources], fixedVariables));
    return;
  }
  let isCertain = isDecided;
  try {
    if (isLocal(step.uses)) {
      isCertain &&= areKnown(sourcesIn(step.with), fixedVariables);
      const action = await loadLocal(step.uses, scope.read, scope.depth);
      const contexts = { ...scope.contexts, inputs: localInputs(action, step.with, { ...scope, hashFiles: () => '' }) };
      found.local = { inputs: action.inputs, outputs: action.outputs };
      found.children = await survey(action.steps, {
        ...scope,
        contexts,
        fixedVariables,
        isCertain,
        depth: scope.depth + 1,
      });
      return;
    }
    const use = findAction(step.uses, step.with);
    isCertain &&= areKnown(sourcesIn(use.given), fixedVariables);
    const { isUntouched } = scope.progress;
    const context = { ...use.version, github: scope.contexts.github, isUntouched, read: scope.read };
    const inputs = inputsOf(use, scope);
    found.given = isCertain && areKnown(sourcesIn(use.given), new Set()) ? inputs : use.given;
    found.plan = await use.action.plan(inputs, context);
  } catch (error) {
    if (isCertain || !(error instanceof NotCovered)) throw error;
  }
}

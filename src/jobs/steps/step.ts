import path from 'node:path';
import { NotCovered } from '../../errors.ts';
import { conditionHolds, type ExpressionScope, fillTable, fillText } from '../../workflows/syntax/evaluate.ts';
import type { PlacedStep } from '../../workflows/syntax/steps.ts';
import { type Place, Unreadable } from '../../workflows/unread.ts';
import { isOn, StepFailure } from '../actions/action.ts';
import { isLocal, loadLocal, localInputs } from '../actions/local.ts';
import { nameOf } from '../plan/survey.ts';
import { usesWorkspace } from '../plan/workspace.ts';
import { runAction } from './action.ts';
import { contextsOf, evaluateIn, readWorkspace } from './scope.ts';
import { runScript, type Script } from './script.ts';
import type { Conclusion, Frame, JobRun } from './state.ts';

export interface Failure extends Place {
  /** The step that failed, which may be inside a composite action. */
  name: string;
  error: Error;
}

export interface Ending {
  conclusion: Conclusion;
  /** Also where `continue-on-error` excuses it. */
  failure?: Failure | undefined;
}

/** A step whose `if` holds. */
export interface StartedStep extends Pick<Script, 'name' | 'env' | 'deadline' | 'outputs'> {
  step: PlacedStep;
  evaluate<Value>(work: (scope: ExpressionScope) => Value): Promise<Value>;
}

/** Runs one step by GitHub's rules, and notes its result in the frame. `onStart` is not called for one that is skipped. */
export async function runStep(
  run: JobRun,
  frame: Frame,
  step: PlacedStep,
  onStart?: (name: string) => void,
): Promise<Ending> {
  const name = nameOf(step, { contexts: contextsOf(run, frame) });
  const outputs = {};
  let ownEnv: Record<string, string> = {};
  const evaluate: StartedStep['evaluate'] = (work) => evaluateIn(run, frame, ownEnv, work);
  let outcome: Conclusion = 'skipped';
  let failure: Failure | undefined;
  try {
    ownEnv = await evaluate((scope) => fillTable(step.env, scope));
    if (await evaluate((scope) => conditionHolds(step.if, scope))) {
      outcome = 'success';
      onStart?.(name);
      run.output.write(`${'▶'.repeat(frame.depth + 1)} ${name}\n`);
      const minutes = Number(await evaluate((scope) => fillText(step['timeout-minutes'] ?? '', scope)));
      const deadline = Math.min(frame.deadline, minutes > 0 ? Date.now() + minutes * 60_000 : frame.deadline);
      failure = await perform(run, frame, {
        step,
        name,
        env: { ...frame.env, ...ownEnv },
        deadline,
        outputs,
        evaluate,
      });
    }
  } catch (error) {
    if (!(error instanceof StepFailure || error instanceof Unreadable)) throw error;
    failure = { name, error, file: step.file, line: step.line };
  }
  if (outcome !== 'skipped' && usesWorkspace(step)) run.state.isUntouched = false;
  if (failure) outcome = 'failure';
  const excusing = () => evaluate((scope) => isOn(fillText(step['continue-on-error'] ?? '', scope))).catch(() => false);
  const conclusion = failure && (await excusing()) ? 'success' : outcome;
  if (step.id) frame.steps[step.id] = { outputs, outcome, conclusion };
  frame.hasFailed ||= conclusion === 'failure';
  return { conclusion, failure };
}

async function perform(run: JobRun, frame: Frame, started: StartedStep): Promise<Failure | undefined> {
  const { step, evaluate } = started;
  if (step.uses !== undefined && isLocal(step.uses)) return runComposite(run, frame, started, step.uses);
  if (step.uses !== undefined) return runAction(run, started, step.uses).then(() => undefined);
  if (frame.action && !step.shell) throw new StepFailure('a step of a composite action needs a "shell"');
  const script = await evaluate((scope) => ({
    text: fillText(step.run ?? '', scope),
    shell: fillText(step.shell ?? '', scope) || frame.defaults.shell,
    folder: fillText(step['working-directory'] ?? '', scope) || (frame.defaults['working-directory'] ?? '.'),
  }));
  const env = { ...started.env, ...(frame.action && { GITHUB_ACTION_PATH: frame.action.folder }) };
  await runScript(run, { ...started, ...script, env });
  return undefined;
}

async function runComposite(run: JobRun, outer: Frame, started: StartedStep, uses: string) {
  const action = await loadLocal(uses, (file) => readWorkspace(run, file), outer.depth);
  const inputs = await started.evaluate((scope) => localInputs(action, started.step.with, scope));
  const frame: Frame = {
    steps: {},
    hasFailed: false,
    env: started.env,
    defaults: {},
    deadline: started.deadline,
    depth: outer.depth + 1,
    action: { inputs, folder: path.posix.resolve(run.plan.contexts.github.workspace, uses) },
    job: outer.job ?? outer,
  };
  let first: Failure | undefined;
  for (const step of action.steps) {
    const ending = await runStep(run, frame, step).catch(unlessRed(frame));
    if (ending?.conclusion === 'failure') first ??= ending.failure;
  }
  const values = Object.entries(action.outputs).map(([name, output]) => [name, output?.value ?? '']);
  const outputs = await evaluateIn(run, frame, {}, (scope) => fillTable(Object.fromEntries(values), scope));
  Object.assign(started.outputs, outputs);
  return first;
}

/** After a failure, a step that we cannot run, such as one that sends a message, changes no verdict. */
export function unlessRed(frame: Frame): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof NotCovered && frame.hasFailed) return undefined;
    throw error;
  };
}

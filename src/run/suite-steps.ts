import type { Writable } from 'node:stream';
import type { Environment } from '../environment/environment.ts';
import { secondsOf } from '../host/units.ts';
import { judge } from '../policy/judge.ts';
import type { Judgement, Problem, RunMode } from '../policy/types.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { SuiteResult } from '../report/receipt.ts';
import { DEFAULT_RUNNER } from '../runners/runners.ts';
import type { Session } from '../session/session.ts';
import { type Step, type StepOutcome, shellCommand } from '../steps/step.ts';

export interface SuiteRequest {
  plan: SuitePlan;
  /** The user's, after the suite's own. */
  args: string[];
  mode: RunMode;
}

export function stepsOf({ plan, args, mode }: SuiteRequest, { command: { cwd }, fill }: Environment): Step[] {
  const { suite, name } = plan;
  const seconds = secondsOf(suite.timeout);
  const shellStep = (line: string): Step => ({ name: line, command: shellCommand(fill(line)), cwd, seconds });
  const tests = {
    rules: { ...suite, name },
    paths: suite.paths,
    args: [...suite.args.map(fill), ...args],
    mode,
    cwd,
    seconds,
  };
  return [...(suite.run?.map(shellStep) ?? [DEFAULT_RUNNER.stepFor(tests)]), ...suite.after.map(shellStep)];
}

/** Runs the steps until one fails. */
export async function executeSuite(
  session: Session,
  request: SuiteRequest,
  environment: Environment,
  output: Writable,
  result: SuiteResult,
): Promise<void> {
  const { plan, mode } = request;
  const supervisor = await environment.supervisor();
  const events = environment.openLog('events.jsonl');
  let verdict: Judgement['verdict'] = 'passed';
  for (const step of stepsOf(request, environment)) {
    if (verdict !== 'passed') {
      result.steps.push({ name: step.name, status: 'not-run', seconds: 0 });
      continue;
    }
    session.emit({ type: 'step-start', label: plan.label, name: step.name });
    const outcome = await supervisor.run(step, output);
    const { exitCode, seconds, records } = outcome;
    for (const record of records.values()) events.write(record);
    if (step.waits) {
      const recorded = DEFAULT_RUNNER.readEvents(Buffer.concat([...records.values()]));
      const judgement = judge({ ...plan.suite, name: plan.name }, recorded, exitCode, mode);
      ({ verdict } = judgement);
      Object.assign(result, judgement);
    } else if (exitCode !== 0) {
      verdict = 'failed';
      result.problems.push({ code: 'step-failed', message: `"${step.name}" failed with exit status ${exitCode}` });
    }
    const kills = killsOf(outcome, verdict, plan);
    result.problems.unshift(...kills);
    if (kills.length > 0) verdict = 'failed';
    result.steps.push({ name: step.name, status: verdict === 'failed' ? 'failed' : 'passed', exitCode, seconds });
  }
  result.verdict = verdict;
  result.exitCode = verdict === 'failed' ? 1 : 0;
}

function killsOf(
  { timedOut, outOfMemory }: StepOutcome,
  verdict: Judgement['verdict'],
  { suite }: SuitePlan,
): Problem[] {
  if (timedOut) {
    return [
      { code: 'timeout', message: `the suite timed out after ${suite.timeout}`, fix: 'output.log shows where it was.' },
    ];
  }
  // A passing test may have provoked a kill on purpose.
  if (!outOfMemory || verdict !== 'failed') return [];
  const fix = suite.memory ? `Its "memory" is ${suite.memory}.` : 'Give the engine more memory: see "contract doctor".';
  return [{ code: 'out-of-memory', message: 'a process of the suite ran out of memory and was killed', fix }];
}

import path from 'node:path';
import type { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { tee } from '../artifacts/log-file.ts';
import type { Environment } from '../environment/environment.ts';
import { UsageError } from '../errors.ts';
import { Tail } from '../host/tail.ts';
import { secondsOf, secondsSince } from '../host/units.ts';
import { type Evidence, judge } from '../policy/judge.ts';
import { type Tally, tallyEvents } from '../policy/tally.ts';
import type { Problem, RunMode } from '../policy/types.ts';
import { repositoryPath } from '../project/paths.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { StepResult, SuiteResult } from '../report/receipt.ts';
import { formatStep, titleOf } from '../report/steps.ts';
import { DEFAULT_RUNNER, recordingFiles, tallyRecords } from '../runners/runners.ts';
import type { Session } from '../session/session.ts';
import { type Step, type StepOutcome, shellCommand } from '../steps/step.ts';

export interface SuiteRequest {
  plan: SuitePlan;
  /** The user's, after the suite's own. */
  args: string[];
  mode: RunMode;
}

/** Refuses what could not give a true verdict. `subfolder` is the project's, from the repository's root. */
export function requireRunnable({ plan: { name, suite }, args, mode }: SuiteRequest, subfolder: string): void {
  for (const given of suite.paths) repositoryPath(subfolder, path.posix.join(suite.directory, given));
  if (!suite.run || (args.length === 0 && !mode.collectOnly)) return;
  const what = mode.collectOnly ? '--collect-only' : 'arguments after "--"';
  throw new UsageError('usage', `"${name}" runs its own commands, so it cannot take ${what}`, {
    fix: `To run another command in its environment: contract shell ${name} COMMAND`,
  });
}

/** Its tests or its commands, and then `after`. */
export function stepsOf({ plan, args, mode }: SuiteRequest, { command: { cwd }, fill }: Environment): Step[] {
  const { suite, name } = plan;
  const seconds = secondsOf(suite.timeout);
  const files = recordingFiles({ judged: true });
  const shellStep = (line: string): Step => ({ name: line, command: shellCommand(fill(line)), cwd, seconds, files });
  const testStep = () => {
    const allArgs = [...suite.args.map(fill), ...args];
    return DEFAULT_RUNNER.stepFor({ rules: { ...suite, name }, paths: suite.paths, args: allArgs, mode, cwd, seconds });
  };
  return [...(suite.run?.map(shellStep) ?? [testStep()]), ...suite.after.map(shellStep)];
}

/** Runs the steps until one fails, and judges every test session in them. */
export async function executeSuite(
  session: Session,
  request: SuiteRequest,
  environment: Environment,
  output: Writable,
  result: SuiteResult,
): Promise<void> {
  const { plan, mode } = request;
  const { suite } = plan;
  const supervisor = await environment.supervisor();
  const events = environment.openLog('events.jsonl');
  const steps = stepsOf(request, environment);
  const reports = steps.map(({ name }): StepResult => ({ name, status: 'not-run', seconds: 0 }));
  result.steps = reports;
  const lastOfTests = steps.length - suite.after.length - 1;
  const announce = (line: string) => (suite.run || steps.length > 1) && output.write(`${line}\n`);
  const sessions: Tally[] = [];
  const judgeSoFar = (extent: Evidence['extent']) =>
    judge({ ...suite, name: plan.name }, { sessions, extent, wording: DEFAULT_RUNNER.wording }, mode);
  const addSessions = (records: Map<string, Buffer>, exitCode?: number) => {
    for (const record of records.values()) events.write(record);
    sessions.push(...sessionsOf(records, exitCode));
  };
  const start = performance.now();

  for (const [index, step] of steps.entries()) {
    const report = reports[index] as StepResult;
    const stepStart = performance.now();
    session.emit({ type: 'step-start', label: plan.label, name: step.name });
    announce(`▶ ${titleOf(step.name)}`);
    const seconds = Math.max(0, step.seconds - secondsSince(start));
    const isCommand = Boolean(suite.run) || index > lastOfTests;
    const summaries: string[] = [];
    const shown = isCommand ? tee(output, summaryWatcher(summaries)) : output;
    const outcome = await supervisor.run({ ...step, seconds }, shown).catch((error: unknown) => {
      addSessions(supervisor.records());
      Object.assign(result, judgeSoFar('interrupted'), { verdict: 'error' });
      Object.assign(report, { status: 'failed', seconds: secondsSince(stepStart) });
      throw error;
    });
    addSessions(outcome.records, isCommand ? undefined : outcome.exitCode);
    const unrecorded = outcome.records.size === 0 && !suite.allow_skips.includes('*') ? summaries : [];

    // What the suite as a whole lacks is not the fault of its last command.
    const ofSteps = judgeSoFar(outcome.timedOut ? 'interrupted' : isCommand ? 'partway' : 'whole');
    const hasFailed =
      ofSteps.verdict === 'failed' || outcome.exitCode !== 0 || outcome.timedOut || unrecorded.length > 0;
    const judgement = isCommand && !hasFailed && index >= lastOfTests ? judgeSoFar('whole') : ofSteps;
    Object.assign(result, judgement);
    Object.assign(report, { status: hasFailed ? 'failed' : 'passed', exitCode: outcome.exitCode });
    report.seconds = outcome.seconds;
    announce(`${formatStep(report)}\n`);
    if (hasFailed) {
      result.verdict = 'failed';
      result.problems.unshift(...stepProblems(step, outcome, isCommand, plan), ...unrecorded.map(unrecordedProblem));
    }
    // `after` may count on a whole run, as a coverage limit does.
    if (result.verdict !== 'passed') break;
  }
  result.exitCode = result.verdict === 'failed' ? 1 : 0;
}

/** A step with an `exitCode` here is the runner's own, so it must have recorded a session. */
function sessionsOf(records: Map<string, Buffer>, exitCode: number | undefined): Tally[] {
  const sessions = tallyRecords(records, exitCode);
  return sessions.length > 0 || exitCode === undefined ? sessions : [tallyEvents([], DEFAULT_RUNNER.wording, exitCode)];
}

/** For sessions that we cannot record, as in a container that the step starts. */
function summaryWatcher(found: string[]): Writable {
  return new Tail((text) => {
    const line = stripVTControlCharacters(text);
    if (found.length === 0 && DEFAULT_RUNNER.isUncleanSummary(line)) found.push(line.replace(/^[= ]+|[= ]+$/g, ''));
  });
}

function unrecordedProblem(summary: string): Problem {
  return {
    code: 'unrecorded',
    message: `a ${DEFAULT_RUNNER.name} that could not be recorded did not pass every case: ${summary}`,
    fix: 'Run it on the suite\'s own Python, or let only its exit status count: allow_skips = ["*"]',
  };
}

/** Why a step failed, apart from what its sessions show. */
function stepProblems({ name }: Step, outcome: StepOutcome, isCommand: boolean, { suite }: SuitePlan): Problem[] {
  const title = `"${titleOf(name)}"`;
  if (outcome.timedOut) {
    const message = `the suite timed out after ${suite.timeout}${isCommand ? `, in ${title}` : ''}`;
    return [{ code: 'timeout', message, fix: 'output.log shows where it was.' }];
  }
  const problems: Problem[] = [];
  if (outcome.outOfMemory) {
    const fix = suite.memory
      ? `Its "memory" is ${suite.memory}.`
      : 'Give the engine more memory: see "contract doctor".';
    problems.push({ code: 'out-of-memory', message: 'a process of the suite ran out of memory and was killed', fix });
  }
  if (isCommand && outcome.exitCode !== 0) {
    problems.push({ code: 'step-failed', message: `${title} failed with exit status ${outcome.exitCode}` });
  }
  return problems;
}

import type { Writable } from 'node:stream';
import { spawn } from '../engine/exec.ts';
import { EnvironmentError } from '../errors.ts';
import { secondsOf } from '../host/units.ts';
import { type PytestEvent, parseEvent } from '../policy/events.ts';
import { pytestInvocation } from '../policy/invocation.ts';
import { judge } from '../policy/judge.ts';
import type { Judgement, Problem, RunMode } from '../policy/types.ts';
import type { SuitePlan } from '../project/plan.ts';
import { RESULTS, SCRIPTS, SYSTEM_PYTHON } from '../provision/layout.ts';
import { EVENTS, JUNIT, receiveArtifacts } from './artifacts.ts';
import type { Environment } from './environment.ts';
import { createFile, tee } from './log-file.ts';

export interface PytestRequest {
  plan: SuitePlan;
  args: string[];
  mode: RunMode;
  output: Writable | undefined;
}

export interface PytestResult extends Judgement {
  /** Artifacts that were past the limits. */
  leftOut: number;
}

/** What docker/run/supervise.py saw. */
interface Outcome {
  exitCode: number;
  timedOut: boolean;
  outOfMemory: boolean;
  leftOut: number;
}

// The supervisor enforces the limit. This one is for when it cannot, as when a test has stopped it.
const GRACE_SECONDS = 120;

/** Starts Python and imports pytest, and returns the function that runs the suite. Nothing of the project runs before. */
export async function preparePytest(
  environment: Environment,
  request: PytestRequest,
): Promise<() => Promise<PytestResult>> {
  const { folder, command, fill } = environment;
  const { suite, name } = request.plan;
  const rules = { ...suite, name };
  const invocation = pytestInvocation({
    ...{ rules, paths: suite.paths, args: [...suite.args.map(fill), ...request.args], mode: request.mode },
    ...{ eventsFile: `${RESULTS}/${EVENTS}`, junitFile: `${RESULTS}/${JUNIT}` },
  });
  const seconds = secondsOf(suite.timeout);
  const order = JSON.stringify({
    cwd: command.cwd,
    args: invocation.args,
    seconds,
    artifacts: suite.artifacts.map(fill),
  });
  const log = createFile(folder, 'output.log');
  command.signal.addEventListener('abort', () => log.destroy());
  const { tar, received } = receiveArtifacts(folder, [environment.scratch, command.cwd]);
  received.catch(() => {});
  const supervisor = await spawn(
    environment.container.handle,
    [SYSTEM_PYTHON, '-E', '-S', `${SCRIPTS}/run/supervise.py`, order],
    {
      ...command,
      // The suite's folder may come only with the checkout.
      cwd: '/',
      env: { ...command.env, ...invocation.env },
      stdout: tee(log, request.output),
      stderr: tar,
    },
  );

  return async () => {
    supervisor.stdin.write('\n');
    const stuck = new EnvironmentError('timeout', `the suite did not end after its time limit of ${suite.timeout}`);
    const timer = setTimeout(
      () => supervisor.stdin.destroy(stuck),
      Math.min(2 ** 31 - 1, (seconds + GRACE_SECONDS) * 1000),
    );
    const status = await supervisor.exitCode.finally(() => clearTimeout(timer));
    tar.end();
    if (status !== 0)
      throw new EnvironmentError('engine', `the suite's container failed before it could report (status ${status})`, {
        fix: status === 137 ? 'It was killed: the engine stopped, or ran out of memory.' : undefined,
      });
    const { outcome: report = '', events, leftOut } = await received;
    const outcome: Outcome = JSON.parse(report);
    const judgement = judge(rules, parseEvents(events), outcome.exitCode, request.mode);
    const kills = killsOf(outcome, judgement, request.plan);
    const verdict = kills.length > 0 ? 'failed' : judgement.verdict;
    return { ...judgement, verdict, problems: [...kills, ...judgement.problems], leftOut: leftOut + outcome.leftOut };
  };
}

function killsOf({ timedOut, outOfMemory }: Outcome, { verdict }: Judgement, { suite }: SuitePlan): Problem[] {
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

/** One at a time, since a large suite's events would not all fit our memory budget as objects. */
function* parseEvents(bytes: Buffer = Buffer.alloc(0)): Generator<PytestEvent> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length;
    yield parseEvent(bytes.toString('utf8', start, end).trimEnd());
    start = end;
  }
}

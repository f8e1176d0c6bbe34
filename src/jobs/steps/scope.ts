import path from 'node:path';
import { NotCovered } from '../../errors.ts';
import { SYSTEM_PYTHON } from '../../host/container-paths.ts';
import { runnerContext } from '../../workflows/select/github.ts';
import type { ExpressionScope } from '../../workflows/syntax/evaluate.ts';
import { oneLine, Unreadable } from '../../workflows/unread.ts';
import { StepFailure } from '../actions/action.ts';
import { JOB_SCRIPTS, STEP_FILES } from '../machine/paths.ts';
import type { Frame, JobRun } from './state.ts';

/** GitHub's limit for hashFiles. */
const HELPER_SECONDS = 120;

class NotHashed extends Error {
  readonly patterns: string[];

  constructor(patterns: string[]) {
    super();
    this.patterns = patterns;
  }
}

export function contextsOf(run: JobRun, frame: Frame, stepEnv: Record<string, string> = {}) {
  const { plan, state, serviceIds, session } = run;
  const { github, inputs } = plan.contexts;
  const services = Object.entries(plan.services).map(([name, { ports }]) => [name, { id: serviceIds[name], ports }]);
  return {
    ...plan.contexts,
    github: { ...github, action_path: frame.action?.folder },
    inputs: frame.action?.inputs ?? inputs,
    runner: runnerContext(session.platform),
    job: { status: (frame.job ?? frame).hasFailed ? 'failure' : 'success', services: Object.fromEntries(services) },
    env: { ...plan.env, ...state.env, ...frame.env, ...stepEnv },
    steps: frame.steps,
  };
}

/** Evaluation cannot wait for the container, so it starts again after each hashFiles() that is new to it. */
export async function evaluateIn<Value>(
  run: JobRun,
  frame: Frame,
  stepEnv: Record<string, string>,
  work: (scope: ExpressionScope) => Value,
): Promise<Value> {
  const hashes = new Map<string, string>();
  const hashFiles = (patterns: string[]) => {
    const hash = hashes.get(patterns.join('\n'));
    if (hash === undefined) throw new NotHashed(patterns);
    return hash;
  };
  const status = frame.hasFailed ? 'failure' : 'success';
  for (;;) {
    try {
      return work({ contexts: contextsOf(run, frame, stepEnv), status, hashFiles });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      if (!(error.cause instanceof NotHashed)) throw new StepFailure(error.message);
      const { patterns } = error.cause;
      const file = `${STEP_FILES}/hash`;
      const command = [SYSTEM_PYTHON, '-I', `${JOB_SCRIPTS}/files.py`, 'hash', file, ...patterns];
      hashes.set(patterns.join('\n'), await readAfter(run, command, file));
    }
  }
}

/** A file of the workspace, or undefined if it is missing or empty. */
export async function readWorkspace(run: JobRun, file: string): Promise<string | undefined> {
  return (
    (await readAfter(run, ['/bin/true'], path.posix.resolve(run.plan.contexts.github.workspace, file))) || undefined
  );
}

async function readAfter({ supervisor, plan, output }: JobRun, command: string[], file: string): Promise<string> {
  const cwd = plan.contexts.github.workspace;
  const step = { name: `read ${file}`, command, cwd, seconds: HELPER_SECONDS, readBack: [file] };
  const { exitCode, files } = await supervisor.run(step, output);
  if (exitCode !== 0) throw new StepFailure(`${oneLine(command.join(' '), 200)} failed with exit status ${exitCode}`);
  const text = files[file];
  if (typeof text !== 'string') throw new NotCovered(`${oneLine(file)} is larger than the limit of 1 MiB`);
  return text;
}

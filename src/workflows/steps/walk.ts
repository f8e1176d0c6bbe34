import path from 'node:path';
import type { ProjectFiles } from '../files.ts';
import { holds, interpolate, type Scope } from '../syntax/expressions.ts';
import { LIMITS } from '../syntax/limits.ts';
import { isKnown, quoteForUser, UNKNOWN, WORKSPACE } from '../syntax/markers.ts';
import type { Combination } from '../syntax/matrix.ts';
import { checkShape, type Job, type Step, stepShape } from '../syntax/shapes.ts';
import type { KeyPath, Workflow } from '../syntax/workflow.ts';
import { type Origin, reasonOf, Unreadable } from '../unread.ts';
import { isBystander, readAction } from './actions.ts';
import { noteUnread } from './hidden.ts';
import { readScript } from './script.ts';
import { readService } from './services.ts';
import type { Machine, Reading, Variables } from './state.ts';

export interface JobSource {
  workflow: Workflow;
  id: string;
  job: Job;
  budget: Reading['budget'];
  /** Names a part of the workflow by its label, its content and its keys. */
  originOf(label: string, content: unknown, keys: KeyPath): Origin;
}

const SHELL = /^(bash|sh)$|^bash( -e| -eo pipefail| -euo pipefail| --noprofile| --norc)* \{0\}$/;

/** Follows one combination of a job's matrix through its steps. */
export async function walkJob(files: ProjectFiles, source: JobSource, matrix: Combination): Promise<Reading> {
  const { workflow, id, job, originOf } = source;
  const lists = { checkouts: [], builds: [], installs: [], apt: [], setup: [], images: [], unread: [] };
  const machine: Machine = { root: WORKSPACE, env: new Map(), python: {}, services: {}, ...lists };
  const reading: Reading = { files, machine, tests: [], budget: source.budget };
  const scope: Scope = { matrix, env: new Map(), ports: {} };
  const attempt = async (origin: Origin, read: () => void | Promise<void>) => {
    try {
      await read();
    } catch (error) {
      machine.unread.push({ ...origin, reason: reasonOf(error) });
    }
  };

  machine.env = new Map([
    ...readVariables(source, workflow.env, ['env'], scope),
    ...readVariables(source, job.env, ['jobs', id, 'env'], scope),
  ]);
  scope.env = machine.env;
  if (job.container) {
    const origin = originOf('container', job.container, ['jobs', id, 'container']);
    machine.unread.push({ ...origin, reason: 'the job runs in an image of its own' });
  }
  for (const entry of Object.entries(job.services ?? {})) {
    const keys = ['jobs', id, 'services', entry[0]];
    const origin = originOf(`service ${entry[0]}`, entry[1], keys);
    const placeOf = (more: KeyPath) => ({ file: workflow.file, line: workflow.lineOf([...keys, ...more]) });
    await attempt(origin, () => readService(machine, scope, entry, origin, placeOf));
  }
  for (const [index, raw] of job.steps.entries()) {
    const keys = ['jobs', id, 'steps', index];
    const { name, uses, run }: Record<string, unknown> = Object(raw);
    const label = [name, uses, run].find((text) => typeof text === 'string') ?? `step ${index + 1}`;
    const origin = originOf(label, raw, keys);
    await attempt(origin, () => readStep(reading, source, checkShape(stepShape, raw), { keys, origin, scope }));
    if (reading.tests.length > LIMITS.pytestRuns) {
      throw new Unreadable(`the job has more than the limit of ${LIMITS.pytestRuns} test runs`);
    }
  }
  return reading;
}

interface StepContext {
  keys: KeyPath;
  origin: Origin;
  scope: Scope;
}

async function readStep(reading: Reading, source: JobSource, step: Step, context: StepContext): Promise<void> {
  const { keys, origin } = context;
  const env = new Map([...reading.machine.env, ...readVariables(source, step.env, [...keys, 'env'], context.scope)]);
  const scope = { ...context.scope, env };
  const runs = holds(step.if, scope);
  if (runs === false) return;
  // The step is still read, as if it ran.
  if (runs === undefined && !isBystander(step.uses ?? '')) {
    reading.machine.unread.push({ ...origin, reason: `it runs only if ${quoteForUser(step.if ?? '')}` });
  }
  if (step.uses === undefined) {
    const before = reading.tests.length;
    await readRun(reading, source, step, { keys, origin, scope }, env);
    const owner = step['timeout-minutes'] ? keys : ['jobs', source.id];
    const minutes = step['timeout-minutes'] ?? source.job['timeout-minutes'];
    for (const test of minutes ? reading.tests.slice(before) : []) {
      const limit = source.originOf('timeout-minutes', minutes, [...owner, 'timeout-minutes']);
      test.minutes = { value: interpolate(minutes ?? '', scope), origin: limit };
    }
    return;
  }
  const inputs: Variables = new Map();
  for (const [name, text] of Object.entries(step.with)) {
    const [value, line] = [interpolate(text, scope).trim(), source.workflow.lineOf([...keys, 'with', name])];
    if (value) inputs.set(name.toLowerCase(), { value, origin: { ...origin, line } });
  }
  await readAction(reading, step.uses, inputs, origin);
}

async function readRun(
  reading: Reading,
  { workflow, job }: JobSource,
  step: Step,
  context: StepContext,
  env: Variables,
) {
  const { keys, origin, scope } = context;
  if (step.run === undefined) throw new Unreadable('it has neither `run` nor `uses`');
  const settings = { ...workflow.defaults?.run, ...job.defaults?.run, ...step };
  const cwd = path.posix.resolve(WORKSPACE, interpolate(settings['working-directory'] ?? '.', scope));
  if (!isKnown(cwd)) throw new Unreadable('only the runner knows its working-directory');
  const script = interpolate(step.run, scope);
  if (!SHELL.test(interpolate(settings.shell ?? 'bash', scope))) {
    const reason = `the shell ${quoteForUser(settings.shell ?? '')} is not read`;
    noteUnread(reading, { words: [], env, cwd, origin }, script, reason);
    return;
  }
  const isBlock = workflow.isBlock([...keys, 'run']);
  const line = workflow.lineOf([...keys, 'run']) + Number(isBlock);
  const shell = { env, locals: new Map(), positional: [UNKNOWN], cwd, origin, depth: 0 };
  await readScript(reading, { text: script, shell, line, isFolded: !isBlock });
}

function readVariables(source: JobSource, texts: Record<string, string>, keys: KeyPath, scope: Scope): Variables {
  return new Map(
    Object.entries(texts).map(([name, text]) => [
      name,
      { value: interpolate(text, scope), origin: source.originOf(`variable ${name}`, text, [...keys, name]) },
    ]),
  );
}

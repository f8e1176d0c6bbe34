import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { exec } from '../engine/exec.ts';
import { UsageError } from '../errors.ts';
import { planSuites, type SuitePlan } from '../project/plan.ts';
import { createEnvironment, type Environment } from './environment.ts';
import { explain } from './explain.ts';
import type { SessionOptions } from './options.ts';
import { createRunFolder, createSuiteFolder } from './run-folder.ts';
import { openSession, type Session } from './session.ts';
import { provisionFor } from './suite.ts';
import { trimAfterBuilding } from './suites.ts';
import { sweepInBackground } from './workshop.ts';

export interface EnvironmentOptions extends SessionOptions {
  suite: string;
}

/** A suite's environment with its services up and its setup done, to run commands in. It gives no verdict. */
export interface StartedEnvironment {
  /** Runs as the tests do. `output` holds both of its streams. */
  exec(
    command: string[],
    options?: { env?: Record<string, string>; input?: string | Buffer | Readable },
  ): Promise<{ exitCode: number; output: string }>;
  stop(): Promise<void>;
}

export async function startEnvironment(options: EnvironmentOptions): Promise<StartedEnvironment> {
  const session = await openSession(options);
  const { container, command } = await enterSuite(session, options.suite).catch(async (error: unknown) => {
    const failure = explain(error, session);
    await session.close();
    throw failure;
  });
  return {
    async exec(words, { env, input } = {}) {
      const stdout = new PassThrough();
      const running = exec(container.handle, words, { ...command, env: { ...command.env, ...env }, input, stdout });
      const [exitCode, output] = await Promise.all([running.finally(() => stdout.end()), text(stdout)]);
      return { exitCode, output };
    },
    stop: session.close,
  };
}

/** The environment stops when the session closes. */
export async function enterSuite(session: Session, name: string): Promise<Environment> {
  const plan = planOne(session, name);
  const [workshop, provisioned] = await provisionFor(session, plan);
  const folder = createSuiteFolder(createRunFolder(session), plan.label);
  const environment = await createEnvironment(workshop, { plan, provisioned, folder, env: session.options.env });
  sweepInBackground(session, workshop);
  await Promise.all([environment.setUp(), trimAfterBuilding(session)]);
  return environment;
}

/** On the first of the suite's Python versions, unless one was asked for. */
export function planOne({ project, options }: Pick<Session, 'project' | 'options'>, name: string): SuitePlan {
  if (name === 'all') throw new UsageError('usage', 'this command takes one suite, not "all"');
  return planSuites(project.config, [name], options.python)[0] as SuitePlan;
}

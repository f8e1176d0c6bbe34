import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createRunFolder, createSuiteFolder } from '../artifacts/run-folder.ts';
import { exec } from '../engine/exec.ts';
import { createEnvironment, type Environment } from '../environment/environment.ts';
import { trimAfterBuilding } from '../run/suites.ts';
import { connect, sweepInBackground } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { explain } from '../session/explain.ts';
import type { SessionOptions } from '../session/options.ts';
import { openSession, type Session } from '../session/session.ts';
import { findRunnable } from './find.ts';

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
  const session = await openSession({ ...options, forJobs: true });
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
export async function enterSuite(opened: Session, name: string): Promise<Environment> {
  // What follows "--" is the shell's command here, and not for the suite's tests.
  const runnable = await findRunnable(opened, { ...opened.options, suites: [name], pytestArgs: [] });
  await requireDockerConsent(opened, runnable.plan);
  const { session, plan, provisioned, env } = await runnable.prepare(await connect(opened));
  const folder = createSuiteFolder(createRunFolder(session), plan.label);
  const environment = await createEnvironment(session, {
    plan,
    provisioned,
    folder,
    env,
  });
  sweepInBackground(session);
  await Promise.all([environment.setUp(), trimAfterBuilding(session)]);
  return environment;
}

import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { exec } from '../engine/exec.ts';
import { explain } from '../session/explain.ts';
import type { SessionOptions } from '../session/options.ts';
import { openSession } from '../session/session.ts';
import { enterSuite } from './enter.ts';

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

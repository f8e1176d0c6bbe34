import { expect } from 'vitest';
import { connectEngine, type Engine } from '../../src/engine/engine.ts';
import { currentHost } from '../../src/host/host.ts';

/** Fails, and never skips, when there is no engine. */
export async function withEngine<Result>(
  work: (engine: Engine) => Promise<Result>,
  env = process.env,
): Promise<Result> {
  const engine = await connectEngine({ ...currentHost(), env });
  return work(engine).finally(engine.close);
}

/** The states of the containers that one `contract` process made. Other tests run beside it. */
export function containersOf(pid: number | undefined, env = process.env): Promise<string[]> {
  return withEngine(async ({ docker }) => {
    const containers = await docker.listContainers({ all: true, filters: { name: [`cbox-\\w+-${pid}-`] } });
    return containers.map(({ State }) => State);
  }, env);
}

export async function expectNothingRunning(pid: number | undefined, env = process.env): Promise<void> {
  await expect.poll(() => containersOf(pid, env), { timeout: 15_000 }).not.toContain('running');
}

import { createEnvironment, type Environment } from '../environment/environment.ts';
import type { ContainerSource } from '../environment/head-start.ts';
import type { Prepared } from './runnable.ts';

/** A fresh container with its checkout in place and its services up. */
export async function openEnvironment(
  prepared: Prepared,
  folder: string,
  containerSource?: ContainerSource,
): Promise<Environment> {
  const { session, plan, provisioned, env } = prepared;
  const environment = await createEnvironment(session, { plan, provisioned, folder, env, containerSource });
  const startSupervisor = async () => {
    const supervisor = await environment.supervisor();
    const step = prepared.earlyStep?.(environment);
    if (step) supervisor.startEarly(step);
  };
  try {
    await Promise.all([startSupervisor(), environment.ready]);
    return environment;
  } catch (error) {
    await environment.stop();
    throw error;
  }
}

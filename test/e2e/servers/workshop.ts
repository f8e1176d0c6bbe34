import { currentHost } from '../../../src/host/host.ts';
import { EXAMPLE_PROJECT } from '../../../src/project/discover.ts';
import type { Workshop } from '../../../src/provision/workshop.ts';
import { inSession } from '../../../src/run/session.ts';
import { workshopOf } from '../../../src/run/workshop.ts';

/** Provisions in this process as a run with these variables would, for stages that a warm engine would pass over. */
export function withWorkshop<Result>(
  env: NodeJS.ProcessEnv,
  work: (workshop: Workshop) => Promise<Result>,
): Promise<Result> {
  const host = { ...currentHost(), env: { ...process.env, ...env } };
  return inSession({ project: EXAMPLE_PROJECT, host }, async (session) => work(await workshopOf(session)));
}

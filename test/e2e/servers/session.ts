import { currentHost } from '../../../src/host/host.ts';
import { EXAMPLE_PROJECT } from '../../../src/project/discover.ts';
import type { ConnectedSession } from '../../../src/session/connect.ts';
import { connect } from '../../../src/session/connect.ts';
import { inSession } from '../../../src/session/session.ts';

/** Provisions in this process as a run with these variables would, for stages that a warm engine would pass over. */
export function withSession<Result>(
  env: NodeJS.ProcessEnv,
  work: (session: ConnectedSession) => Promise<Result>,
): Promise<Result> {
  const host = { ...currentHost(), env: { ...process.env, ...env } };
  return inSession({ project: EXAMPLE_PROJECT, host }, async (session) => work(await connect(session)));
}

import { createRunFolder, createSuiteFolder } from '../artifacts/run-folder.ts';
import { tidyAfterRun } from '../cache/after-run.ts';
import { createEnvironment, type Environment } from '../environment/environment.ts';
import { connect, sweepInBackground } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import type { Session } from '../session/session.ts';
import { findRunnable } from './find.ts';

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
  await Promise.all([environment.setUp(), tidyAfterRun(session)]);
  return environment;
}

import { UsageError } from '../errors.ts';
import { savedSettings, saveSettings } from '../host/settings.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { Session } from './session.ts';

/** Whoever can use the engine controls its machine, so a checkout gets it only when the user says so. */
export async function requireDockerConsent(session: Session, { name, suite }: SuitePlan): Promise<void> {
  if (!suite.docker || (await session.once('docker consent', () => hasDockerConsent(session)))) return;
  throw new UsageError(
    'consent',
    `the tests of "${name}" start containers, which gives them control of the engine's machine`,
    {
      fix: 'If you trust this checkout, run again with --allow-docker.',
    },
  );
}

async function hasDockerConsent({ options, settings, host, project: { directory } }: Session): Promise<boolean> {
  if (options.allowDocker || settings.docker_projects.includes(directory)) return true;
  const question = `Tests in ${directory} start containers, which gives them control of the engine's machine. Allow that for this project from now on, on any branch?`;
  if (!(await options.confirm?.(question))) return false;
  await saveSettings(host, { docker_projects: [...savedSettings(host).docker_projects, directory] });
  return true;
}

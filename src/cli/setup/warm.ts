import { tidyAfterRun } from '../../cache/after-run.ts';
import { provision } from '../../environment/provision.ts';
import { type ContractError, EnvironmentError, hasCode } from '../../errors.ts';
import { planSuites } from '../../project/plan.ts';
import { formatProblem } from '../../report/summary.ts';
import { connect } from '../../session/connect.ts';
import { requireDockerConsent } from '../../session/consent.ts';
import { inSession } from '../../session/session.ts';
import { editNetwork, editSetting } from './network.ts';
import type { Ask, Wizard } from './wizard.ts';

/** False if the user declined to give it the engine. After a failed download, it offers a mirror and tries again. */
export async function warmSuite(wizard: Wizard, project: string, name: string): Promise<boolean> {
  const { ask, say } = wizard;
  for (;;) {
    try {
      await provisionAll(wizard, project, name);
      say(`✓ ${name} is ready`);
      return true;
    } catch (error) {
      if (ask && hasCode(error, 'consent')) {
        say(`! ${name} is left out, since it may not use the engine`);
        return false;
      }
      if (!(error instanceof EnvironmentError)) throw error;
      const failure = pointToMirror(error);
      if (!ask) throw failure;
      say(formatProblem({ message: failure.message, fix: needsRegistry(error) ? undefined : failure.fix }, name));
      if (!(await offerRemedy(wizard, ask, error))) throw stopped(failure, name);
    }
  }
}

/** In a session of its own, which reads the settings as they are now. */
function provisionAll({ options }: Wizard, project: string, name: string): Promise<void> {
  return inSession({ ...options, project }, async (session) => {
    for (const plan of planSuites(session.project.config, [name], options.python)) {
      await requireDockerConsent(session, plan);
      await provision(await connect(session), plan);
    }
    await tidyAfterRun(session);
  });
}

/** False if the user would rather stop. */
async function offerRemedy(wizard: Wizard, ask: Ask, failure: ContractError): Promise<boolean> {
  const mirror = [{ name: 'Name a registry mirror; your company or cloud provider may have one', value: 'registry' }];
  const choices = [
    ...(needsRegistry(failure) ? mirror : []),
    { name: 'Change the mirrors, proxy or certificates', value: 'network' },
    { name: 'Try again', value: 'again' },
    { name: 'Stop', value: 'stop' },
  ];
  const remedy = await ask<string>({ type: 'select', message: 'What now?', choices });
  if (remedy === 'registry') await editSetting(wizard, ask, 'registry');
  if (remedy === 'network') await editNetwork(wizard, ask);
  return remedy !== 'stop';
}

function needsRegistry(failure: ContractError): boolean {
  return failure.code === 'pull';
}

/** The usual hint names `contract setup`, which is where the user already is. */
function pointToMirror(failure: ContractError): ContractError {
  if (!needsRegistry(failure)) return failure;
  const fix = 'If it is private, run "docker login". If the registry is out of reach, add --registry MIRROR_HOST.';
  return new EnvironmentError(failure.code, failure.message, { fix, cause: failure });
}

function stopped(cause: ContractError, name: string): ContractError {
  const fix = 'Your settings and all that was built are kept. Run setup again to go on.';
  return new EnvironmentError(cause.code, `${name} is not ready`, { fix, cause });
}

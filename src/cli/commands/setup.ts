import { UsageError } from '../../errors.ts';
import { currentHost } from '../../host/host.ts';
import { saveSettings, settingsFile } from '../../host/settings.ts';
import type { Project } from '../../project/project.ts';
import { type Invocation, present, refuseFlags } from '../invocation.ts';
import { ask } from '../prompts.ts';
import { changesFrom } from '../setup/answers.ts';
import { ensureEngine } from '../setup/engine.ts';
import type { SetupFlags } from '../setup/flags.ts';
import { offerNetwork, showNetwork } from '../setup/network.ts';
import { nextSteps, whereToRun, whyNoSuites } from '../setup/next-steps.ts';
import { chooseProject } from '../setup/project.ts';
import { chooseSuites } from '../setup/suites.ts';
import { warmSuite } from '../setup/warm.ts';
import type { Ask, Wizard } from '../setup/wizard.ts';
import { run } from './run.ts';

export async function setup(invocation: Invocation, flags: SetupFlags): Promise<number> {
  refuseFlags(invocation, 'setup', ['json', 'ref', 'collectOnly']);
  const { signal, isInteractive } = invocation;
  const { options, progress } = present(invocation);
  const askWhenSettled: Ask = (question) => progress.settle().then(() => ask(question, signal));
  const wizard: Wizard = {
    host: currentHost(),
    cwd: process.cwd(),
    signal,
    options,
    ask: isInteractive ? askWhenSettled : undefined,
    say: (message) => progress.onEvent({ type: 'notice', message }),
  };
  const { project, suite } = await prepare(wizard, invocation, flags).finally(progress.settle);
  const status =
    project && suite
      ? await run({ ...invocation, flags: { ...invocation.flags, project: project.directory } }, [suite])
      : 0;
  if (project) invocation.out.write(nextSteps(wizard, invocation.program, project));
  return status;
}

/** Every step but the last. Returns the project and the suite to run, as far as they were chosen. */
async function prepare(
  wizard: Wizard,
  { flags: shared, program }: Invocation,
  flags: SetupFlags,
): Promise<{ project?: Project; suite?: string | undefined }> {
  const { host, ask, say } = wizard;
  const namesProject = flags.example || flags.clone !== undefined;
  if (namesProject && shared.project !== undefined)
    throw new UsageError('usage', 'choose one of --project, --example and --clone');

  const changes = changesFrom(wizard, flags);
  const hasChanges = Object.keys(changes).length > 0;
  if (hasChanges) {
    await saveSettings(host, changes);
    say(`✓ Saved in ${settingsFile(host)}`);
    showNetwork(wizard);
    // Someone who came to change a setting needs no engine and no questions.
    if (!(namesProject || shared.project !== undefined || shared.setup || flags.warm || flags.run)) return {};
  }
  await ensureEngine(wizard);
  if (ask && !hasChanges) await offerNetwork(wizard, ask);
  const project = await chooseProject(wizard, { ...flags, project: shared.project });

  const lack = await whyNoSuites(project);
  if (lack && !flags.warm && !flags.run) {
    say(`! ${lack}`);
    return { project };
  }

  const chosen = await chooseSuites(wizard, project, flags);
  const ready: string[] = [];
  for (const name of chosen.warm) if (await warmSuite(wizard, project.directory, name)) ready.push(name);
  say(`From now on: ${program} run ${ready[0] ?? 'SUITE'}${whereToRun(wizard, project)}`);
  const isRunnable = chosen.run === 'all' || ready.includes(chosen.run ?? '');
  return { project, suite: isRunnable ? chosen.run : undefined };
}

import { UsageError } from '../../errors.ts';
import { findUpward, realPath } from '../../host/folders.ts';
import { currentHost } from '../../host/host.ts';
import { saveSettings, settingsFile } from '../../host/settings.ts';
import { isInToolkit, isProject } from '../../project/discover.ts';
import type { Project } from '../../project/project.ts';
import { type Invocation, present, refuseFlags } from '../invocation.ts';
import { ask } from '../prompts.ts';
import { changesFrom } from '../setup/answers.ts';
import { ensureEngine } from '../setup/engine.ts';
import type { SetupFlags } from '../setup/flags.ts';
import { offerNetwork, showNetwork } from '../setup/network.ts';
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
  const first = await prepare(wizard, invocation, flags).finally(progress.settle);
  return first ? run({ ...invocation, flags: { ...invocation.flags, project: first.project } }, [first.suite]) : 0;
}

/** Every step but the last. Returns the suite to run, if there is one. */
async function prepare(
  wizard: Wizard,
  { flags: shared, program }: Invocation,
  flags: SetupFlags,
): Promise<{ project: string; suite: string } | undefined> {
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
    if (!(namesProject || shared.project !== undefined || shared.setup || flags.warm || flags.run)) return undefined;
  }
  await ensureEngine(wizard);
  if (ask && !hasChanges) await offerNetwork(wizard, ask);
  const project = await chooseProject(wizard, { ...flags, project: shared.project });

  const chosen = await chooseSuites(wizard, project, flags);
  const ready: string[] = [];
  for (const name of chosen.warm) if (await warmSuite(wizard, project.directory, name)) ready.push(name);
  say(`From now on: ${commandFor(wizard, program, project, ready[0])}`);
  const isRunnable = chosen.run === 'all' || ready.includes(chosen.run ?? '');
  return chosen.run && isRunnable ? { project: project.directory, suite: chosen.run } : undefined;
}

function commandFor({ cwd }: Wizard, program: string, { directory }: Project, suite = 'SUITE'): string {
  const nearest = findUpward(realPath(cwd), isProject);
  const isFound = nearest ? nearest === directory : isInToolkit(cwd);
  return `${program} run ${suite}${isFound ? '' : `, in ${directory}`}`;
}

import { type Command, Option } from 'commander';
import type { Act } from './define.ts';
import type { Invocation } from './invocation.ts';
import { type SetupFlags, setupOptions } from './setup/flags.ts';

export function defineOnboarding(program: Command, act: Act): void {
  const setup = program
    .command('setup')
    .description('find an engine, choose mirrors and a project, and run a first suite')
    .action(
      act(async (invocation, flags: SetupFlags) => (await import('./commands/setup.ts')).setup(invocation, flags)),
    );
  for (const option of setupOptions()) setup.addOption(option);
  program
    .command('doctor')
    .description('check this machine, its engine and its network, and change nothing')
    .action(act(async (invocation) => (await import('./commands/doctor.ts')).doctor(invocation)));
  program
    .command('hook')
    .description('check each commit before it is pushed')
    .option('--remove', 'remove the hook')
    .addOption(new Option('--run <remote>', 'what the hook itself calls').hideHelp())
    .action(act(async (invocation, options: object) => (await import('./commands/hook.ts')).hook(invocation, options)));
  program
    .command('devcontainer')
    .description('write a dev container with what the suites need')
    .argument('[suite...]', 'default: every suite')
    .option('--force', 'overwrite files that you edited')
    .action(
      act(async (invocation, suites: string[], options: { force?: boolean }) =>
        (await import('./commands/devcontainer.ts')).devcontainer(invocation, suites, options),
      ),
    );
}

export async function pickSuites(invocation: Invocation): Promise<string[]> {
  return (await import('./setup/picker.ts')).pickSuites(invocation);
}

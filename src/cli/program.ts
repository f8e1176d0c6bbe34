import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Act } from './define.ts';
import { appendTo, sharedOptions } from './flags.ts';
import type { Invocation } from './invocation.ts';
import { defineOnboarding, pickSuites } from './onboarding.ts';

/** The commands that hand what follows `--` to another program. */
export const PASSING_COMMANDS = ['contract', 'run', 'watch', 'shell'];

// PowerShell's shim for npm programs drops a bare --, so pytest's options arrive as ours.
const PYTEST_OPTIONS = `pytest's options go after --, as in: contract SUITE -- -x
In PowerShell, put the dashes in quotes: contract SUITE '--' -x
`;

export function defineProgram(act: Act): Command {
  const program = new Command('contract')
    .description('Would this pass in CI?')
    .usage('[options] SUITE... [-- PYTEST_ARGS]\n       contract [options] COMMAND')
    .version(manifest.version)
    .exitOverride()
    .configureOutput({
      outputError: (message, write) => write(`${message}${/unknown option/.test(message) ? PYTEST_OPTIONS : ''}`),
    })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      '\nExit status: 0 passed, 1 failed or drifted, 2 usage or consent, 3 engine or provisioning, 4 incomplete, 130 interrupted',
    );
  for (const option of sharedOptions()) program.addOption(option);

  const run = async (invocation: Invocation, suites: string[]) =>
    (await import('./commands/run.ts')).run(invocation, suites);
  const runOrPick = async (invocation: Invocation, named: string[]) => {
    if (named.length > 0) return run(invocation, named);
    if (invocation.isInteractive && !invocation.flags.json) return run(invocation, await pickSuites(invocation));
    invocation.out.write(program.helpInformation());
    // A script whose list of suites came out empty must not look green.
    return 2;
  };
  program.argument('[suite...]', 'the suites to run; "all" names every one').action(act(runOrPick));
  program.command('run').description('provision, run and judge suites').argument('<suite...>').action(act(run));
  program
    .command('check')
    .description("run the workflows' jobs that a pull request of this change would start")
    .argument('[job...]', 'FILE.yml#ID, or an id that is unique')
    .option('--all', 'ignore "paths" filters')
    .option('--list', 'show what would run, what would not and why, and run nothing')
    .option('--compare', 'run what is red on the base too')
    .action(
      act(async (invocation, jobs: string[], options: object) =>
        (await import('./commands/check.ts')).check(invocation, jobs, options),
      ),
    );
  program
    .command('list')
    .description('show the suites, what each needs, and whether it is warm')
    .action(act(async (invocation) => (await import('./commands/list.ts')).list(invocation)));
  program
    .command('shell')
    .description('open a shell, or run a command, in the environment of a suite or a job')
    .usage('[options] SUITE [COMMAND...]')
    .argument('<suite>')
    .option('--write-back', "apply the shell's changes to the checkout")
    .option('--publish <port>', "serve a port on this machine's loopback; may be repeated", appendTo)
    .action(
      act(async (invocation, suite: string, options: object) =>
        (await import('./commands/shell.ts')).shell(invocation, suite, options),
      ),
    );
  program
    .command('watch')
    .description('run a suite or a job again on each change')
    .usage('[options] SUITE [-- PYTEST_ARGS]')
    .argument('<suite>')
    .action(act(async (invocation, suite: string) => (await import('./commands/watch.ts')).watch(invocation, suite)));
  defineOnboarding(program, act);
  defineUpkeep(program, act);
  return program;
}

function defineUpkeep(program: Command, act: Act): void {
  program
    .command('init')
    .description('write contracts.toml from the GitHub workflows')
    .action(act(async (invocation) => (await import('./commands/init.ts')).init(invocation)));
  program
    .command('drift')
    .description('compare each suite with the CI job that it mirrors')
    .action(act(async (invocation) => (await import('./commands/drift.ts')).drift(invocation)));
  program
    .command('pin')
    .description('move a source pin, only after its suites pass on it')
    .argument('<source>')
    .argument('<ref>', 'a branch, a tag or a commit')
    .action(
      act(async (invocation, source: string, ref: string) =>
        (await import('./commands/pin.ts')).pin(invocation, source, ref),
      ),
    );
  program
    .command('lock')
    .description('resolve toolchains and images into contracts.lock')
    .action(act(async (invocation) => (await import('./commands/lock.ts')).lock(invocation)));
  program
    .command('clean')
    .description('show and free what we cache; with --project, only that of one project')
    .option('--dry-run', 'only show it')
    .option('--keep <size>', 'keep the most recently used, up to a size such as 5GB')
    .action(
      act(async (invocation, options: object) => (await import('./commands/clean.ts')).clean(invocation, options)),
    );
}

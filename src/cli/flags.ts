import { InvalidArgumentError, Option } from 'commander';

/** The flags that every command shares. */
export interface Flags {
  project?: string;
  json?: boolean;
  collectOnly?: boolean;
  ref?: string;
  base?: string;
  merge?: boolean;
  refresh?: boolean;
  artifacts?: string;
  env?: string[];
  python?: string;
  jobs?: number;
  platform?: string;
  shellOnFailure?: boolean;
  verbose?: boolean;
  allowDocker?: boolean;
  setup?: boolean;
}

export function sharedOptions(): Option[] {
  return [
    new Option('--project <dir>', 'the project (default: the nearest one upward)'),
    new Option('--json', 'print one JSON document; all else goes to standard error'),
    new Option('--collect-only', 'check the selection without running it'),
    new Option('--ref <rev>', 'test a commit in place of the working tree'),
    new Option('--base <ref>', 'the branch that the change is for (default: upstream/HEAD, else origin/HEAD)'),
    new Option('--no-merge', 'test the change alone, not its merge with the base'),
    new Option('--refresh', 'resolve unpinned dependencies now'),
    new Option('--artifacts <dir>', 'where the receipt, logs and artifacts go (default: under .contract/)'),
    new Option('--env <name[=value]>', "a variable for the tests; without a value, this shell's").argParser(appendTo),
    new Option('--python <version>', "in place of the suite's Python versions"),
    new Option('--jobs <n>', 'how many suites run at once').argParser(parseCount),
    new Option('--platform <platform>', "linux/amd64 or linux/arm64 (default: the engine's own)"),
    new Option('--shell-on-failure', 'open a shell where a red suite left off'),
    new Option('--verbose', 'show the output of installs and builds'),
    new Option('--allow-docker', 'let suites with docker = true use the engine'),
    new Option('--setup', 'consent to install and start an engine (Linux)'),
  ];
}

export function appendTo(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Our own arguments, and those meant for pytest or for the command of `shell`. */
export function splitArguments(args: string[]): { own: string[]; passed: string[] } {
  const takesValue = new Set(sharedOptions().flatMap((option) => (option.required ? [option.long] : []))).add(
    '--publish',
  );
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    if (arg === '--') return { own: args.slice(0, index), passed: args.slice(index + 1) };
    if (takesValue.has(arg)) index++;
    else if (!arg.startsWith('-') && operands.push(arg) === 3 && operands[0] === 'shell') {
      return { own: args.slice(0, index), passed: args.slice(index) };
    }
  }
  return { own: args, passed: [] };
}

function parseCount(value: string): number {
  if (!/^[1-9]\d{0,2}$/.test(value)) throw new InvalidArgumentError('Expected a whole number from 1 to 999.');
  return Number(value);
}

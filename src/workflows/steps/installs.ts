import { isKnown, quoteForUser } from '../syntax/markers.ts';
import { hasOption, names, type Option, parseOptions, parseWrapper, valuesOf, wordsOf } from '../syntax/options.ts';
import { Unreadable } from '../unread.ts';
import type { Call, Install, Machine, Reading } from './state.ts';

const SYNC_VALUED = names('--extra --no-extra --group --no-group --only-group --package --resolution --python -p');
const SYNC_FLAGS = names(`
  --dev --no-dev --only-dev --all-extras --all-groups --no-default-groups --all-packages
  --no-install-project --no-editable --upgrade -U
`);
/** These choose the interpreter, the output or the use of the lock, not the packages. */
const SYNC_MODES = names(`
  --python -p --frozen --locked --no-sync --exact --inexact -q --quiet -v --verbose --no-progress --no-cache
  --compile-bytecode
`);
const READ_VARIABLES = names(`
  UV_PYTHON UV_FROZEN UV_LOCKED UV_NO_SYNC UV_SYSTEM_PYTHON UV_CACHE_DIR UV_LINK_MODE UV_NO_PROGRESS UV_COMPILE_BYTECODE
  UV_HTTP_TIMEOUT PIP_CACHE_DIR PIP_NO_CACHE_DIR PIP_DISABLE_PIP_VERSION_CHECK PIP_PROGRESS_BAR PIP_DEFAULT_TIMEOUT
`);

export function readPipInstall({ machine }: Reading, call: Call, tool: 'pip' | 'uv'): void {
  const words = call.words.filter((word) => word !== '--system' && word !== '--user');
  const named = words.filter((word) => !names('-U --upgrade -q --quiet').includes(word));
  // The installers themselves are always there.
  if (named.every((word) => word === 'pip' || word === 'uv')) {
    machine.upgradesPip ||= named.includes('pip');
    return;
  }
  if (words.some((word) => /^(--(python|target|prefix|root)(=|$)|-[pt]$)/.test(word))) {
    throw new Unreadable('the install names an environment of its own');
  }
  const isSystem = tool === 'pip' || call.words.includes('--system') || isOn(call, 'UV_SYSTEM_PYTHON');
  const command = tool === 'pip' ? ['pip', 'install'] : ['uv', 'pip', 'install'];
  addInstall(machine, { ...call, words: [...command, ...words], isSystem });
}

export function readUvSync({ machine }: Reading, call: Call): void {
  const { options, operands } = parseOptions(call.words, SYNC_VALUED);
  refuseOtherOptions(options, 'uv sync');
  if (operands.length > 0) throw new Unreadable('`uv sync` has an argument that is not read');
  addSync(machine, call, options, !hasOption(options, '--inexact'));
}

/** Records the sync that `uv run` makes first, and returns the command that it then runs. */
export function readUvRun({ machine }: Reading, call: Call): Call {
  const { options, command } = parseWrapper(call.words, SYNC_VALUED);
  const isModule = hasOption(options, '-m', '--module');
  const own = options.filter(({ name }) => name !== '-m' && name !== '--module');
  refuseOtherOptions(own, 'uv run');
  if (command.length === 0) throw new Unreadable('`uv run` has no command');
  if (!hasOption(own, '--no-sync') && !isOn(call, 'UV_NO_SYNC')) addSync(machine, call, own, hasOption(own, '--exact'));
  return { ...call, words: isModule ? ['python', '-m', ...command] : command };
}

export function readUvPython({ machine }: Reading, { words, origin }: Call): void {
  if (words.length > 1) throw new Unreadable('`uv python install` names more than one version');
  if (words[0]) machine.python.uvInstall = { value: words[0], origin };
}

export function readUvVenv({ machine }: Reading, call: Call): void {
  const { options } = parseOptions(call.words, ['--python', '-p']);
  const others = options.filter(({ name }) => name !== '--seed');
  refuseOtherOptions(others, 'uv venv');
  choosePython(machine, call, options);
}

function choosePython(machine: Machine, call: Call, options: Option[]): void {
  const requested = valuesOf(options, '--python', '-p').at(-1);
  const python = requested ? { value: requested, origin: call.origin } : call.env.get('UV_PYTHON');
  if (python) machine.python.uvRequest = python;
  machine.uvFolder = call.cwd;
}

function refuseOtherOptions(options: Option[], command: string): void {
  const known = [...SYNC_VALUED, ...SYNC_FLAGS, ...SYNC_MODES];
  const other = options.find(({ name, value }) => !known.includes(name) || !isKnown(value ?? ''));
  if (other) throw new Unreadable(`the option ${quoteForUser(other.name)} of \`${command}\` is not read`);
}

function addSync(machine: Machine, call: Call, all: Option[], isExact: boolean): void {
  choosePython(machine, call, all);
  const options = all.filter(({ name }) => !SYNC_MODES.includes(name));
  const lockFlag = (['--locked', '--frozen'] as const).find(
    (flag) => hasOption(all, flag) || isOn(call, `UV_${flag.slice(2).toUpperCase()}`),
  );
  const words = ['uv', 'sync', ...options.flatMap(wordsOf), ...(isExact ? [] : ['--inexact'])];
  addInstall(machine, { ...call, words, sync: { options, isExact, lockFlag } });
}

/** A suite installs before its setup, and without its variables. */
function addInstall(machine: Machine, install: Install): void {
  const isTopUp = install.sync?.isExact === false && machine.installs.length > 0;
  const previous = machine.installs.at(-1);
  machine.installs.push(install);
  for (const { words, origin } of isTopUp ? [] : machine.setup) {
    if (words[0] === 'psql' || words[0] === 'mkdir') continue;
    machine.unread.push({ ...origin, reason: 'CI runs it before the install, and a suite runs it after' });
  }
  for (const [name, variable] of install.env) {
    if (previous?.env.get(name) === variable && !previous.sync) continue;
    const isOwn = machine.env.get(name) !== variable && install.sync?.isExact !== false;
    if ((isOwn || /^(UV|PIP|SETUPTOOLS)_|^(C|CXX|CPP|LD)FLAGS$/.test(name)) && !READ_VARIABLES.includes(name)) {
      machine.unread.push({ ...variable.origin, reason: `the variable ${name} may change what is installed` });
    }
  }
}

const isOn = (call: Call, name: string) => /^(1|true|yes|on)$/i.test(call.env.get(name)?.value ?? '');

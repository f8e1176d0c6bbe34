import type { StaleLock } from '../../project/tables/python.ts';
import { hasOption, names, type Option, parseOptions, parseWrapper, valuesOf, wordsOf } from '../shell/options.ts';
import { isKnown, quoteForUser } from '../steps/markers.ts';
import type { Call, Install, Reading, RunnerState } from '../steps/state.ts';
import { type Origin, Unreadable } from '../unread.ts';

const SYNC_VALUED = names('--extra --no-extra --group --no-group --only-group --package --resolution --python -p');
/** These are not read, but the options after them still are. */
const RUN_VALUED = names('--with -w --with-editable --with-requirements --env-file --directory --project');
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

export function readPipInstall({ runner }: Reading, call: Call, tool: 'pip' | 'uv'): void {
  const words = call.words.filter((word) => word !== '--system' && word !== '--user');
  const named = words.filter((word) => !names('-U --upgrade -q --quiet').includes(word));
  // The installers themselves are always there.
  if (named.every((word) => word === 'pip' || word === 'uv')) {
    runner.upgradesPip ||= named.includes('pip');
    return;
  }
  if (words.some((word) => /^(--(python|target|prefix|root)(=|$)|-[pt]$)/.test(word))) {
    throw new Unreadable('the install names an environment of its own');
  }
  const isSystem = tool === 'pip' || call.words.includes('--system') || isOn(call, 'UV_SYSTEM_PYTHON');
  const command = tool === 'pip' ? ['pip', 'install'] : ['uv', 'pip', 'install'];
  addInstall(runner, { ...call, words: [...command, ...words], isSystem });
}

export function readUvSync({ runner }: Reading, call: Call): void {
  const { options, operands } = parseOptions(call.words, SYNC_VALUED);
  noteSync(runner, call, options);
  refuseOtherOptions(options, 'uv sync');
  if (operands.length > 0) throw new Unreadable('`uv sync` has an argument that is not read');
  addSync(runner, call, options, !hasOption(options, '--inexact'));
}

/** Records the sync that `uv run` makes first, and returns the command that it then runs. */
export function readUvRun({ runner }: Reading, call: Call): Call {
  const { options, command } = parseWrapper(call.words, [...SYNC_VALUED, ...RUN_VALUED]);
  const isModule = hasOption(options, '-m', '--module');
  const own = options.filter(({ name }) => name !== '-m' && name !== '--module');
  const syncs = !hasOption(own, '--no-sync') && !isOn(call, 'UV_NO_SYNC');
  if (syncs) noteSync(runner, call, own);
  refuseOtherOptions(own, 'uv run');
  if (command.length === 0) throw new Unreadable('`uv run` has no command');
  if (syncs) addSync(runner, call, own, hasOption(own, '--exact'));
  return { ...call, words: isModule ? ['python', '-m', ...command] : command };
}

export function readUvPython({ runner }: Reading, { words, origin }: Call): void {
  if (words.length > 1) throw new Unreadable('`uv python install` names more than one version');
  if (words[0]) runner.python.uvInstall = { value: words[0], origin };
}

export function readUvVenv({ runner }: Reading, call: Call): void {
  const { options } = parseOptions(call.words, ['--python', '-p']);
  const others = options.filter(({ name }) => name !== '--seed');
  refuseOtherOptions(others, 'uv venv');
  choosePython(runner, call, options);
}

/** Once uv has updated the lock or failed on it, later commands find it up to date. */
export function noteStaleLock(runner: RunnerState, value: StaleLock, origin: Origin): void {
  if (!runner.staleLock || (runner.staleLock.value === 'ignore' && value !== 'ignore'))
    runner.staleLock = { value, origin };
}

export function noteNode(runner: RunnerState, origin: Origin, node: RunnerState['node'] = {}): void {
  runner.node = { ...runner.node, ...node };
  runner.unread.push({ ...origin, isNode: true, reason: 'it prepares Node, and the suite has no `node`' });
}

function noteSync(runner: RunnerState, call: Call, options: Option[]): void {
  const flag = lockFlagOf(call, options);
  noteStaleLock(runner, flag === '--locked' ? 'fail' : flag ? 'ignore' : 'update', call.origin);
}

function lockFlagOf(call: Call, options: Option[]) {
  return (['--locked', '--frozen'] as const).find(
    (flag) => hasOption(options, flag) || isOn(call, `UV_${flag.slice(2).toUpperCase()}`),
  );
}

function choosePython(runner: RunnerState, call: Call, options: Option[]): void {
  const requested = valuesOf(options, '--python', '-p').at(-1);
  const python = requested ? { value: requested, origin: call.origin } : call.env.get('UV_PYTHON');
  if (python) runner.python.uvRequest = python;
  runner.uvFolder = call.cwd;
}

function refuseOtherOptions(options: Option[], command: string): void {
  const known = [...SYNC_VALUED, ...SYNC_FLAGS, ...SYNC_MODES];
  const other = options.find(({ name, value }) => !known.includes(name) || !isKnown(value ?? ''));
  if (other) throw new Unreadable(`the option ${quoteForUser(other.name)} of \`${command}\` is not read`);
}

function addSync(runner: RunnerState, call: Call, all: Option[], isExact: boolean): void {
  choosePython(runner, call, all);
  const options = all.filter(({ name }) => !SYNC_MODES.includes(name));
  const lockFlag = lockFlagOf(call, all);
  const words = ['uv', 'sync', ...options.flatMap(wordsOf), ...(isExact ? [] : ['--inexact'])];
  addInstall(runner, { ...call, words, sync: { options, isExact, lockFlag } });
}

/** A suite installs before its setup, and without its variables. */
function addInstall(runner: RunnerState, install: Install): void {
  const isTopUp = install.sync?.isExact === false && runner.installs.length > 0;
  const previous = runner.installs.at(-1);
  runner.installs.push(install);
  for (const { words, origin } of isTopUp ? [] : runner.setup) {
    if (words[0] === 'psql' || words[0] === 'mkdir') continue;
    runner.unread.push({ ...origin, reason: 'CI runs it before the install, and a suite runs it after' });
  }
  for (const [name, variable] of install.env) {
    if (previous?.env.get(name) === variable && !previous.sync) continue;
    const isOwn = runner.env.get(name) !== variable && install.sync?.isExact !== false;
    if ((isOwn || /^(UV|PIP|SETUPTOOLS)_|^(C|CXX|CPP|LD)FLAGS$/.test(name)) && !READ_VARIABLES.includes(name)) {
      runner.unread.push({ ...variable.origin, reason: `the variable ${name} may change what is installed` });
    }
  }
}

const isOn = (call: Call, name: string) => /^(1|true|yes|on)$/i.test(call.env.get(name)?.value ?? '');

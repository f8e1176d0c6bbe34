import { hasOption, names, parseOptions, parseWrapper } from '../shell/options.ts';
import { isKnown, quoteForUser } from '../steps/markers.ts';
import type { Call, JobCommand, Reading } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';
import { readDocker, readPsql } from './databases.ts';
import { readGoBuild } from './go.ts';
import {
  noteNode,
  noteStaleLock,
  readPipInstall,
  readUvPython,
  readUvRun,
  readUvSync,
  readUvVenv,
} from './installs.ts';

/** Gets a call without the words that chose the reader. */
type Reader = (reading: Reading, call: Call) => void;

/** These do the same in the suite's container, so they become `setup` commands. */
export const FILE_COMMANDS = names('mkdir cp mv ln touch chmod rm');
const SETUP_COMMANDS = [...FILE_COMMANDS, 'alembic'];
const MIGRATION = /^(python3? \S*manage\.py|django-admin) (migrate|collectstatic|compilemessages)( |$)/;
const NODE_INSTALL =
  /^(corepack enable|npm ci|(pnpm i(nstall)?|yarn( install)?) --(frozen-lockfile|immutable)|pnpm install)$/;

const READERS: [string, Reader][] = [
  ['pip install', (reading, call) => readPipInstall(reading, call, 'pip')],
  ['uv pip install', (reading, call) => readPipInstall(reading, call, 'uv')],
  ['uv sync', readUvSync],
  ['uv venv', readUvVenv],
  ['uv python install', readUvPython],
  ['go build', readGoBuild],
  ['psql', readPsql],
  ['docker', readDocker],
  ['sudo', readSudo],
];

/** The call without what only finds the program, such as `uv run`. */
export function unwrap(reading: Reading, call: Call): Call {
  const words = call.words.with(
    0,
    (call.words[0] ?? '').replace(/^(python|pip)3$/, '$1').replace(/^py\.test$/, 'pytest'),
  );
  const line = words.join(' ');
  if (/^uv run( |$)/.test(line)) return unwrap(reading, readUvRun(reading, { ...call, words: words.slice(2) }));
  if (/^uv lock --(check|locked)( |$)/.test(line)) noteStaleLock(reading.runner, 'fail', call.origin);
  return { ...call, words: /^python -m (pip|coverage|mypy|ruff|flake8|black) /.test(line) ? words.slice(2) : words };
}

/** Reads a command of a program that we know, and says whether it is one. */
export function readProgram(reading: Reading, command: JobCommand): boolean {
  const { words, env, cwd, origin } = command;
  const line = words.join(' ');
  const tests = pytestOf(words);
  const found = READERS.find(([start]) => names(start).every((word, index) => words[index] === word));
  const isSetup = SETUP_COMMANDS.includes(words[0] ?? '') || MIGRATION.test(line);
  if (!tests && !found && !isSetup && !NODE_INSTALL.test(line)) return false;
  if (!isKnown(line)) {
    throw new Unreadable(`${quoteForUser(line)} depends on a value or wildcard that only the runner knows`);
  }
  if (found) found[1](reading, { words: words.slice(names(found[0]).length), env, cwd, origin });
  else if (isSetup) reading.runner.setup.push({ words, env, cwd, origin });
  else if (!tests) noteNode(reading.runner, origin, words[0] === 'corepack' ? {} : { folder: { value: cwd, origin } });
  Object.assign(command, { kind: tests ? 'pytest' : 'preparation', ...tests });
  return true;
}

/** Coverage only measures, so its run is the pytest run without it. */
function pytestOf(words: string[]): Pick<JobCommand, 'words' | 'isModule'> | undefined {
  if (words[0] === 'pytest') return { words: words.slice(1) };
  if (words.slice(0, 3).join(' ') === 'python -m pytest') return { words: words.slice(3), isModule: true };
  if (words.slice(0, 2).join(' ') !== 'coverage run') return undefined;
  const valued = names('--source --rcfile --include --omit --context --data-file');
  const { options, command } = parseWrapper(words.slice(2), valued);
  return hasOption(options, '-m') && command[0] === 'pytest' ? { words: command.slice(1), isModule: true } : undefined;
}

function readSudo({ runner }: Reading, { words, origin }: Call): void {
  const { options, operands } = parseOptions(words, []);
  const [tool, action, ...packages] = operands.map(({ value }) => value);
  const isPlain =
    options.every(({ name }) => names('-y --yes -q --quiet --no-install-recommends').includes(name)) &&
    packages.every((name) => /^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/.test(name) && !name.endsWith('.deb'));
  if ((tool !== 'apt-get' && tool !== 'apt') || action !== 'install' || !isPlain) {
    throw new Unreadable(`${quoteForUser(['sudo', ...words].join(' '))} needs root, and is no plain apt install`);
  }
  runner.apt.push(...packages.map((value) => ({ value, origin })));
}

import { isKnown, quoteForUser } from '../syntax/markers.ts';
import { hasOption, names, parseOptions, parseWrapper } from '../syntax/options.ts';
import { Unreadable } from '../unread.ts';
import { readDocker, readPsql } from './databases.ts';
import { readGoBuild } from './go.ts';
import { isInert } from './inert.ts';
import { readPipInstall, readUvPython, readUvRun, readUvSync, readUvVenv } from './installs.ts';
import { addTestCall, type Call, type Reading } from './state.ts';

/** Gets a call without the words that chose the reader. */
type Reader = (reading: Reading, call: Call) => void;

/** These do the same in the suite's container, so they become `setup` commands. */
export const FILE_COMMANDS = names('mkdir cp mv ln touch chmod rm');
const SETUP_COMMANDS = [...FILE_COMMANDS, 'alembic'];
const MIGRATION = /^(python3? \S*manage\.py|django-admin) (migrate|collectstatic|compilemessages)( |$)/;

const READERS: [string, Reader][] = [
  ['pytest', (reading, call) => addTestCall(reading, call, {})],
  ['py.test', (reading, call) => addTestCall(reading, call, {})],
  ['python -m pytest', (reading, call) => addTestCall(reading, call, { isModule: true })],
  ['coverage run', readCoverage],
  ['python -m coverage run', readCoverage],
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

/** Reads a call of a program that we know, or else hands it back: nothing is assumed to be harmless. */
export function readCommand(reading: Reading, call: Call): Call | undefined {
  const words = call.words.with(0, (call.words[0] ?? '').replace(/^(python|pip)3$/, '$1'));
  const startsWith = (start: string) => names(start).every((word, index) => words[index] === word);
  if (isInert(words)) return undefined;
  if (startsWith('uv run')) return readCommand(reading, readUvRun(reading, { ...call, words: words.slice(2) }));
  if (startsWith('python -m pip')) return readCommand(reading, { ...call, words: words.slice(2) });
  const line = words.join(' ');
  const found = READERS.find(([start]) => startsWith(start));
  if (!found && !SETUP_COMMANDS.includes(words[0] ?? '') && !MIGRATION.test(line)) return call;
  if (!isKnown(line)) {
    throw new Unreadable(`${quoteForUser(line)} depends on a value or wildcard that only the runner knows`);
  }
  if (found) found[1](reading, { ...call, words: words.slice(names(found[0]).length) });
  else reading.machine.setup.push(call);
  return undefined;
}

/** Coverage only measures, so the suite is the pytest run without it. */
function readCoverage(reading: Reading, call: Call): void {
  const { options, command } = parseWrapper(
    call.words,
    names('--source --rcfile --include --omit --context --data-file'),
  );
  if (!hasOption(options, '-m') || command[0] !== 'pytest') throw new Unreadable('`coverage run` does not name pytest');
  addTestCall(reading, { ...call, words: command.slice(1) }, { isModule: true });
}

function readSudo({ machine }: Reading, { words, origin }: Call): void {
  if (isInert(words)) return;
  const { options, operands } = parseOptions(words, []);
  const [tool, action, ...packages] = operands.map(({ value }) => value);
  const isPlain =
    options.every(({ name }) => names('-y --yes -q --quiet --no-install-recommends').includes(name)) &&
    packages.every((name) => /^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/.test(name) && !name.endsWith('.deb'));
  if ((tool !== 'apt-get' && tool !== 'apt') || action !== 'install' || !isPlain) {
    throw new Unreadable(`${quoteForUser(['sudo', ...words].join(' '))} needs root, and is no plain apt install`);
  }
  machine.apt.push(...packages.map((value) => ({ value, origin })));
}

import { names, parseOptions, parseWrapper, valuesOf } from '../shell/options.ts';
import { containerIdOf, quoteForUser } from '../steps/markers.ts';
import type { Call, Reading, RunnerState, Service } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';

const PSQL_VALUED = names('-U --username -d --dbname -h --host -p --port -v -c --command');

export function readPsql({ runner }: Reading, call: Call): void {
  const { options } = parseOptions(call.words, PSQL_VALUED);
  const host = valuesOf(options, '-h', '--host').at(-1) ?? call.env.get('PGHOST')?.value;
  const port = valuesOf(options, '-p', '--port').at(-1) ?? call.env.get('PGPORT')?.value ?? '5432';
  const isLocal = host === 'localhost' || host === '127.0.0.1';
  const service = Object.values(runner.services).find(({ config }) => isLocal && String(config.port) === port);
  if (!addDatabase(runner, service, call)) runner.setup.push({ ...call, words: ['psql', ...call.words] });
}

export function readDocker({ runner }: Reading, call: Call): void {
  const [action, ...rest] = call.words;
  if (action === 'info' || action === 'version' || (action === 'pull' && rest.length === 1)) {
    runner.docker = call.origin;
    if (action === 'pull') runner.images.push(...rest.map((value) => ({ value, origin: call.origin })));
    return;
  }
  const { options, command } = parseWrapper(rest, []);
  const [container, tool, ...words] = command;
  const service = Object.entries(runner.services).find(([name]) => containerIdOf(name) === container)?.[1];
  const isPsql = action === 'exec' && options.length === 0 && tool === 'psql';
  if (isPsql && addDatabase(runner, service, { ...call, words, env: new Map() })) return;
  throw new Unreadable(`${quoteForUser(['docker', ...call.words].join(' '))} is not a command that we read`);
}

/** A plain CREATE DATABASE by the superuser, before any other set-up, is one more of the service's `databases`. */
function addDatabase(runner: RunnerState, service: Service | undefined, { words, env, origin }: Call): boolean {
  const { options, operands } = parseOptions(words, PSQL_VALUED);
  const user = valuesOf(options, '-U', '--username').at(-1) ?? env.get('PGUSER')?.value;
  const [, name] = /^create database (\w+);?$/i.exec(valuesOf(options, '-c', '--command').join('\n').trim()) ?? [];
  const isPlain = operands.length === 0 && options.every((option) => PSQL_VALUED.includes(option.name));
  if (!name || !isPlain || runner.setup.length > 0) return false;
  if (!service || !('postgres' in service.config) || service.config.user !== user) return false;
  service.config.databases.push(name.toLowerCase());
  service.places.databases = origin;
  return true;
}

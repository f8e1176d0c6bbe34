import path from 'node:path';
import { FILE_COMMANDS } from '../commands/commands.ts';
import type { ProjectFiles } from '../files.ts';
import { joinWords } from '../shell/words.ts';
import type { Call, JobCommand } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';
import { attempt, type Draft, freshName, fromProject } from './draft.ts';
import { describeInstall } from './install.ts';
import { describePytest } from './pytest.ts';
import { findPythonVersion } from './python-version.ts';
import { checkoutOf, noteUnreferenced, toConfigText } from './references.ts';

/** The suite that does what one command of CI does. */
export async function describeCall(files: ProjectFiles, call: JobCommand, isPytest: boolean): Promise<Draft> {
  const { runner } = call;
  const parts = { sources: {}, builds: {}, services: {}, suite: { python: {} } };
  const draft: Draft = {
    files,
    call,
    isPytest,
    ...parts,
    places: new Map(),
    open: new Set(),
    unread: [...runner.unread],
  };
  const { suite, places, open } = draft;
  suite.directory = attempt(draft, call.origin, () => describeDirectory(draft)) ?? '.';
  describeServices(draft);
  describeVariables(draft);
  if (isPytest) describePytest(draft);
  else open.add('pytest');
  await describeInstall(draft);
  suite.setup = runner.setup.flatMap((step) => attempt(draft, step.origin, () => toSetupCommand(draft, step)) ?? []);
  suite.python.apt = [...new Set(runner.apt.map(({ value }) => value))];
  suite.docker = runner.docker !== undefined;
  suite.images = runner.images.map(({ value }) => value);
  noteUnreferenced(draft);

  const version = await findPythonVersion(draft);
  if (version) suite.python.version = [version.value];
  const { minutes } = call;
  if (minutes) suite.timeout = attempt(draft, minutes.origin, () => toDuration(minutes.value));
  if (!suite.timeout) open.add('timeout');
  if (!suite.docker) open.add('docker');
  const origins = {
    'python.version': version?.origin,
    'python.apt': runner.apt[0]?.origin,
    setup: runner.setup[0]?.origin,
    timeout: minutes?.origin,
    docker: runner.docker,
    images: runner.images[0]?.origin,
  };
  for (const [key, origin] of Object.entries(origins)) if (origin) places.set(key, origin);
  return draft;
}

function describeDirectory(draft: Draft): string {
  if (checkoutOf(draft, draft.call.cwd)) throw new Unreadable('it runs in another repository');
  return fromProject(draft, draft.call.cwd);
}

function describeServices({ call, services, suite, places }: Draft): void {
  for (const [wish, service] of Object.entries(call.runner.services)) {
    const name = freshName(wish, Object.keys(services));
    services[name] = service.config;
    places.set(`services.${name}`, service.origin);
    for (const [key, place] of Object.entries(service.places)) places.set(`services.${name}.${key}`, place);
  }
  suite.services = Object.keys(services);
}

function describeVariables(draft: Draft): void {
  const env = new Map<string, string>();
  for (const [name, { value, origin }] of draft.call.env) {
    const text = attempt(draft, origin, () => {
      if (name === 'PATH' || name === 'BASH_ENV') throw new Unreadable(`${name} changes which programs run`);
      return toConfigText(draft, value);
    });
    if (text !== undefined) env.set(name, text);
    draft.places.set(`env.${name}`, origin);
  }
  if (draft.isPytest && draft.call.isModule)
    env.set('PYTHONPATH', ['.', env.get('PYTHONPATH')].filter(Boolean).join(':'));
  draft.suite.env = Object.fromEntries(env);
}

/** Setup commands share the tests' folder and variables, so one that had its own in CI brings them along. */
function toSetupCommand(draft: Draft, { words, cwd, env }: Call): string {
  if (words.some((word) => checkoutOf(draft, path.posix.resolve(cwd, word)))) {
    throw new Unreadable('it works on the checkout of another repository');
  }
  const tests = draft.call.env;
  const changes = [
    ...[...tests.keys()].filter((name) => !env.has(name)).flatMap((name) => ['-u', name]),
    ...[...env].flatMap(([name, { value }]) => (tests.get(name)?.value === value ? [] : `${name}=${value}`)),
  ];
  const prefix = changes.length > 0 && !FILE_COMMANDS.includes(words[0] ?? '') ? ['env', ...changes] : [];
  const quote = (all: string[]) => joinWords(all.map((word) => toConfigText(draft, word)));
  return (cwd === draft.call.cwd ? '' : `${quote(['cd', cwd])} && `) + quote([...prefix, ...words]);
}

function toDuration(minutes: string): string {
  if (!/^[1-9]\d{0,3}$/.test(minutes)) throw new Unreadable('it is not a whole number of minutes');
  return `${minutes}m`;
}

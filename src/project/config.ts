import { UsageError } from '../errors.ts';
import { parseToml, validate } from '../host/documents.ts';
import { suggestName } from '../host/nearest.ts';
import { placeholdersIn } from './placeholders.ts';
import { type Config, configSchema, type SuiteConfig } from './schema.ts';
import { planNode } from './tables/node.ts';
import { pythonMistakes, pythonOf } from './tables/python.ts';

export const CONFIG_FILE = 'contracts.toml';

const COMMAND_KEYS = ['setup', 'run', 'after'] as const;

/** A mistake as [key, what is wrong]. */
type Mistake = [string, string];

export function parseConfig(bytes: Uint8Array, file: string): Config {
  const config = validate(configSchema, parseToml(bytes, file), file);
  const mistakes = [...mistakesIn(config)].map(([key, message]) => `${file}: ${key}: ${message}`);
  if (mistakes.length > 0) throw new UsageError('config', mistakes.slice(0, 10).join('\n'));
  return config;
}

export function textsOf(suite: SuiteConfig): [key: string, text: string][] {
  return [
    ...Object.entries(suite.env).map(([name, value]): [string, string] => [`env.${name}`, value]),
    ...(['args', 'artifacts', ...COMMAND_KEYS] as const).flatMap((key) =>
      (suite[key] ?? []).map((text): [string, string] => [key, text]),
    ),
  ];
}

function* mistakesIn(config: Config): Generator<Mistake> {
  for (const [name, build] of Object.entries(config.builds)) {
    if (!build.source && !build.path) yield [`builds.${name}`, 'needs a "source" or a "path"'];
    if (build.source) yield* unknown(`builds.${name}.source`, 'source', build.source, Object.keys(config.sources));
  }
  for (const [name, suite] of Object.entries(config.suites)) {
    if (name === 'all') yield ['suites.all', '"all" names every suite. Choose another name.'];
    for (const [key, message] of suiteMistakes(config, suite)) yield [`suites.${name}.${key}`, message];
  }
}

function* suiteMistakes(config: Config, suite: SuiteConfig): Generator<Mistake> {
  yield* pythonMistakes(pythonOf(config, suite), suite);
  yield* serviceMistakes(config, suite);
  yield* placeholderMistakes(config, suite);
  if (suite.node && Object.keys(suite.node).length > 0 && !planNode(config, suite)) {
    yield ['node.version', 'no Node version is named, here or under [node]'];
  }
  const pytestKeys = { marker: suite.marker, paths: suite.paths[0], args: suite.args[0] };
  for (const [key, value] of Object.entries(suite.run ? pytestKeys : {})) {
    if (value) yield [key, 'a suite with "run" takes it from its commands'];
  }
  if (suite.images.length > 0 && !suite.docker) yield ['images', 'needs docker = true'];
  if (suite.policy === 'project' && suite.marker !== undefined) {
    yield ['marker', 'with policy = "project" the project selects the cases itself'];
  }
}

function* serviceMistakes(config: Config, suite: SuiteConfig): Generator<Mistake> {
  const listeners = new Map<number, string>();
  for (const name of new Set(suite.services)) {
    yield* unknown('services', 'service', name, Object.keys(config.services));
    const port = config.services[name]?.port;
    if (port === undefined) continue;
    const other = listeners.get(port);
    if (other) yield ['services', `"${other}" and "${name}" both listen on port ${port}. Give one another "port".`];
    listeners.set(port, name);
  }
}

function* placeholderMistakes(config: Config, suite: SuiteConfig): Generator<Mistake> {
  const valid = [
    ...['tmp', 'workspace', 'image', 'mirrors.pypi'],
    ...Object.keys(config.sources).map((name) => `sources.${name}`),
    ...Object.keys(config.builds).map((name) => `builds.${name}`),
  ];
  for (const [key, text] of textsOf(suite)) {
    for (const name of placeholdersIn(text)) {
      const isShellVariable = COMMAND_KEYS.some((known) => known === key) && !/^(sources|builds|mirrors)\./.test(name);
      if (!isShellVariable) yield* unknown(key, 'placeholder', name, valid);
    }
  }
}

function* unknown(key: string, kind: string, name: string, valid: string[]): Generator<Mistake> {
  if (!valid.includes(name)) yield [key, `unknown ${kind} "${name}". ${suggestName(name, valid)}`];
}

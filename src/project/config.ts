import { UsageError } from '../errors.ts';
import { parseToml, validate } from '../host/documents.ts';
import { suggestName } from '../host/nearest.ts';
import { placeholdersIn } from './placeholders.ts';
import { type Config, configSchema, type PythonConfig, type SuiteConfig } from './schema.ts';

export const CONFIG_FILE = 'contracts.toml';

/** A mistake as [key, what is wrong]. */
type Mistake = [string, string];

export function parseConfig(bytes: Uint8Array, file: string): Config {
  const config = validate(configSchema, parseToml(bytes, file), file);
  const mistakes = [...mistakesIn(config)].map(([key, message]) => `${file}: ${key}: ${message}`);
  if (mistakes.length > 0) throw new UsageError('config', mistakes.slice(0, 10).join('\n'));
  return config;
}

/** A suite's own way to install replaces the project's; every other key overrides alone. */
export function pythonOf(config: Config, suite: SuiteConfig): PythonConfig {
  const { requirements, install, groups, all_packages, locked, ...common } = config.python;
  const own = suite.python;
  if (own.requirements || own.install) return { ...common, ...own };
  return own.groups ? { ...common, all_packages, locked, ...own } : { ...config.python, ...own };
}

export function textsOf(suite: SuiteConfig): [key: string, text: string][] {
  return [
    ...Object.entries(suite.env).map(([name, value]): [string, string] => [`env.${name}`, value]),
    ...(['args', 'artifacts', 'setup'] as const).flatMap((key) =>
      suite[key].map((text): [string, string] => [key, text]),
    ),
  ];
}

function* mistakesIn(config: Config): Generator<Mistake> {
  if (Object.keys(config.suites).length === 0) yield ['suites', 'no suite is defined. Add a [suites.NAME] table.'];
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
  yield* pythonMistakes(pythonOf(config, suite), suite.extras);
  yield* serviceMistakes(config, suite);
  yield* placeholderMistakes(config, suite);
  if (suite.images.length > 0 && !suite.docker) yield ['images', 'needs docker = true'];
  if (suite.policy === 'project' && suite.marker !== undefined) {
    yield ['marker', 'with policy = "project" the project selects the cases itself'];
  }
}

function* pythonMistakes(python: PythonConfig, extras: string[]): Generator<Mistake> {
  if (!python.version) yield ['python.version', 'no Python version is named, here or under [python]'];
  if (python.requirements && python.install) yield ['python', 'has both "requirements" and "install". Keep one.'];
  if (
    (python.requirements || python.install) &&
    (extras.length > 0 || python.groups || python.all_packages || python.locked)
  ) {
    yield [
      'python',
      '"extras", "groups", "locked" and "all_packages" apply to uv.lock, not to "requirements" or "install"',
    ];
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
      const isShellVariable = key === 'setup' && !/^(sources|builds|mirrors)\./.test(name);
      if (!isShellVariable) yield* unknown(key, 'placeholder', name, valid);
    }
  }
}

function* unknown(key: string, kind: string, name: string, valid: string[]): Generator<Mistake> {
  if (!valid.includes(name)) yield [key, `unknown ${kind} "${name}". ${suggestName(name, valid)}`];
}

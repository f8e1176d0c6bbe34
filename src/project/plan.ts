import path from 'node:path';
import { UsageError } from '../errors.ts';
import { suggestName } from '../host/nearest.ts';
import { pythonOf, textsOf } from './config.ts';
import { pythonVersion } from './fields.ts';
import { placeholdersIn } from './placeholders.ts';
import type { BuildConfig, Config, ImageService, PostgresService, SourceConfig, SuiteConfig } from './schema.ts';

export type Installer =
  | { kind: 'uv'; groups: string[] | undefined; extras: string[]; allPackages: boolean; locked: boolean }
  | { kind: 'requirements'; files: string[] }
  | { kind: 'commands'; commands: string[] };

export interface PythonPlan {
  version: string;
  /** Where the install runs, from the project. `inputs` and requirements files start there. */
  directory: string;
  installer: Installer;
  inputs: string[];
  apt: string[];
}

/** One suite on one Python version, with everything it refers to. */
export interface SuitePlan {
  name: string;
  /** The name, with the Python version where the suite runs on several. */
  label: string;
  suite: SuiteConfig;
  python: PythonPlan;
  services: Record<string, PostgresService | ImageService>;
  builds: Record<string, BuildConfig>;
  /** The sources that the tests see. */
  sources: Record<string, SourceConfig>;
  /** The sources that its builds are made from. */
  buildSources: Record<string, SourceConfig>;
}

export function planSuites(config: Config, names: readonly string[], python?: string): SuitePlan[] {
  if (python !== undefined && !pythonVersion.safeParse(python).success) {
    throw new UsageError('usage', `--python ${python}: expected a version such as 3.12`);
  }
  const defined = Object.keys(config.suites);
  const chosen = new Set(names.flatMap((name) => (name === 'all' ? defined : [name])));
  return [...chosen].flatMap((name) => {
    const suite = Object.hasOwn(config.suites, name) ? config.suites[name] : undefined;
    if (!suite) throw new UsageError('usage', `there is no suite "${name}"`, { fix: suggestName(name, defined) });
    const versions = [...new Set(python ? [python] : pythonOf(config, suite).version)];
    return versions.map((version) => ({
      name,
      label: versions.length > 1 ? `${name}-py${version}` : name,
      suite,
      python: planPython(config, suite, version),
      services: pick(config.services, suite.services),
      ...planReferences(config, suite),
    }));
  });
}

function planPython(config: Config, suite: SuiteConfig, version: string): PythonPlan {
  const python = pythonOf(config, suite);
  const installer: Installer = python.requirements
    ? { kind: 'requirements', files: python.requirements }
    : python.install
      ? { kind: 'commands', commands: python.install }
      : {
          kind: 'uv',
          groups: python.groups,
          extras: suite.extras.toSorted(),
          allPackages: python.all_packages ?? false,
          locked: python.locked ?? false,
        };
  const directory = path.posix.normalize(python.directory ?? suite.directory);
  return { version, directory, installer, inputs: python.inputs ?? [], apt: (python.apt ?? []).toSorted() };
}

function planReferences(config: Config, suite: SuiteConfig): Pick<SuitePlan, 'builds' | 'sources' | 'buildSources'> {
  const placeholders = textsOf(suite).flatMap(([, text]) => placeholdersIn(text));
  const referred = (kind: string) =>
    placeholders.filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
  const builds = pick(config.builds, referred('builds.'));
  const builtFrom = Object.values(builds).flatMap((build) => build.source ?? []);
  return { builds, sources: pick(config.sources, referred('sources.')), buildSources: pick(config.sources, builtFrom) };
}

function pick<Value>(table: Record<string, Value>, names: string[]): Record<string, Value> {
  return Object.fromEntries(Object.entries(table).filter(([name]) => names.includes(name)));
}

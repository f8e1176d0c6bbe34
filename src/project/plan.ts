import { UsageError } from '../errors.ts';
import { suggestName } from '../host/nearest.ts';
import { textsOf } from './config.ts';
import { pythonVersion } from './fields.ts';
import { placeholdersIn } from './placeholders.ts';
import type { BuildConfig, Config, SourceConfig, SuiteConfig } from './schema.ts';
import { type NodePlan, planNode } from './tables/node.ts';
import { type PythonPlan, planPython, pythonOf } from './tables/python.ts';
import type { ServiceConfig } from './tables/services.ts';

/** One suite on one Python version, with everything it refers to. */
export interface SuitePlan {
  name: string;
  /** The name, with the Python version where the suite runs on several. */
  label: string;
  suite: SuiteConfig;
  python: PythonPlan | undefined;
  node: NodePlan | undefined;
  services: Record<string, ServiceConfig>;
  builds: Record<string, BuildConfig>;
  /** Its steps install things themselves, so they get the project's download cache. */
  downloadCache?: boolean;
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
  if (defined.length === 0)
    throw new UsageError('config', 'no suite is defined', {
      fix: "Add a [suites.NAME] table to contracts.toml, or run the workflows' jobs with: contract check",
    });
  const chosen = new Set(names.flatMap((name) => (name === 'all' ? defined : [name])));
  return [...chosen].flatMap((name) => {
    const suite = Object.hasOwn(config.suites, name) ? config.suites[name] : undefined;
    if (!suite) throw new UsageError('usage', `there is no suite "${name}"`, { fix: adviceFor(name, defined) });
    const own = pythonOf(config, suite).version;
    const versions = own ? [...new Set(python ? [python] : own)] : [undefined];
    return versions.map((version) => ({
      name,
      label: versions.length > 1 ? `${name}-py${version}` : name,
      suite,
      python: version === undefined ? undefined : planPython(config, suite, version),
      node: planNode(config, suite),
      services: pick(config.services, suite.services),
      ...planReferences(config, suite),
    }));
  });
}

function adviceFor(name: string, defined: string[]): string {
  if (!/::|\.py$|[/\\]/.test(name)) return suggestName(name, defined);
  const [suite, id] = [defined.length === 1 ? defined[0] : 'SUITE', /[[\s]/.test(name) ? `'${name}'` : name];
  const choices = defined.length === 1 ? '' : `\nSUITE is one of: ${defined.join(', ')}`;
  return `That looks like a test. To run just that: contract shell ${suite} pytest ${id}${choices}`;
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

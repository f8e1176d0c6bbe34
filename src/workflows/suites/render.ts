import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { oneLine, type Place } from '../unread.ts';
import { freshName, type SuiteDocument } from './draft.ts';
import { KINDS, type Kind, type Renames, renamed, renamePlaceholders } from './rename.ts';

export interface NewSuite extends SuiteDocument {
  name: string;
  origin: Place;
}

type Table = Record<string, unknown>;

const HEADER = `# Written by \`contract init\`. \`contract drift\` compares each suite with the CI job in its \`job\` key.
# A skipped case fails its suite: list those that you expect in \`allow_skips\`.
`;
const DEFAULTS: Table = { directory: '.', docker: false, package: '.' };
const POSTGRES_DEFAULTS: Table = { user: 'postgres', port: 5432 };

/** Writes the suites as one file, in which they share what is the same. */
export function renderConfig(suites: NewSuite[]): string {
  const shared: Record<Kind, Record<string, Table>> = { sources: {}, builds: {}, services: {} };
  const pythons = suites.map(({ suite }) => tidy(suite.python));
  const common = commonPython(pythons);
  const sections = suites.map((entry, index) => {
    const renames = share(entry, shared);
    const { job, policy, env = {}, python: _, services = [], ...rest } = entry.suite;
    const rename = (text: string) => renamePlaceholders(text, renames);
    const table = {
      job,
      policy,
      ...rest,
      services: services.map((name) => renamed(renames, 'services', name)),
      ...Object.fromEntries((['args', 'artifacts', 'setup'] as const).map((key) => [key, rest[key]?.map(rename)])),
      python: Object.fromEntries(Object.entries(pythons[index] ?? {}).filter(([key]) => !(key in common))),
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, rename(String(value))])),
    };
    const comments = `# From ${oneLine(entry.origin.file, 200)}:${entry.origin.line}.\n`;
    return comments + stringify({ suites: { [entry.name]: tidy(table) } });
  });
  return [HEADER, stringify(tidy({ python: common, ...shared })), ...sections]
    .map((section) => section.trim())
    .filter(Boolean)
    .join('\n\n')
    .concat('\n');
}

function commonPython([first = {}, ...others]: Table[]): Table {
  const isCommon = (key: string) => others.every((other) => isDeepStrictEqual(other[key], first[key]));
  return Object.fromEntries(Object.entries(first).filter(([key]) => isCommon(key)));
}

/** Adds a suite's sources, builds and services to the shared ones, and says what each is called there. */
function share(entry: NewSuite, shared: Record<Kind, Record<string, Table>>): Renames {
  const renames: Renames = new Map();
  for (const kind of KINDS) {
    for (const [name, value] of Object.entries<Table>(entry[kind])) {
      const source = typeof value.source === 'string' ? { source: renamed(renames, 'sources', value.source) } : {};
      const table = tidy({ ...value, ...source }, value.postgres ? POSTGRES_DEFAULTS : DEFAULTS);
      const taken = Object.keys(shared[kind]);
      const wish = taken.includes(name) && value.postgres ? `${name}${value.postgres}` : name;
      const newName = taken.find((other) => isDeepStrictEqual(shared[kind][other], table)) ?? freshName(wish, taken);
      shared[kind][newName] = table;
      renames.set(`${kind}.${name}`, newName);
    }
  }
  return renames;
}

/** Leaves out what goes without saying. An empty `groups` does not: it means none. */
function tidy(table: object, defaults = DEFAULTS): Table {
  const isPython = 'version' in table;
  const entries = Object.entries(table).filter(([key, value]) => {
    if (value === undefined || (value === defaults[key] && !isPython)) return false;
    return typeof value !== 'object' || key === 'groups' || Object.keys(value).length > 0;
  });
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key === 'version' && value.length === 1 ? value[0] : value]),
  );
}

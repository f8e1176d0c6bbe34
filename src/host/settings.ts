import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { writeAtomically } from './atomic-write.ts';
import { parseToml, table, validate } from './documents.ts';
import { userFolders } from './folders.ts';
import type { Host } from './host.ts';
import { size } from './units.ts';

const url = z.string().regex(/^[a-z][a-z0-9+]*:\/\/\S+$/i, 'expected a URL that starts with http:// or https://');

const settingsSchema = table({
  format: z.literal(1, 'this file is from a newer contractbox').default(1),
  project: z.string().optional(),
  base: z.string().optional(),
  registry: z.string().optional(),
  apt: url.optional(),
  conda: url.optional(),
  pypi: url.optional(),
  npm: url.optional(),
  go: z.string().optional(),
  proxy: z.string().optional(),
  no_proxy: z.string().optional(),
  certificates: z.array(z.string()).default([]),
  cache_limit: size.default('20GB'),
  docker_projects: z.array(z.string()).default([]),
});

/** The user's own choices. They live outside every checkout, so that no checkout can make them. */
export type Settings = z.output<typeof settingsSchema> & {
  /** Go's other download settings, such as GOSUMDB. They are Go's own, so we never save them. */
  goVariables?: Record<string, string>;
};

/** The variables that override a setting, strongest first. */
const VARIABLES = {
  base: ['CONTRACT_BASE'],
  registry: ['CONTRACT_REGISTRY'],
  apt: ['CONTRACT_APT'],
  conda: ['CONTRACT_CONDA'],
  pypi: ['CONTRACT_PYPI', 'UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'PIP_INDEX_URL'],
  npm: ['CONTRACT_NPM', 'npm_config_registry', 'NPM_CONFIG_REGISTRY'],
  go: ['GOPROXY'],
  proxy: ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy', 'ALL_PROXY', 'all_proxy'],
  no_proxy: ['NO_PROXY', 'no_proxy'],
  cache_limit: ['CONTRACT_CACHE_LIMIT'],
} satisfies Partial<Record<keyof Settings, string[]>>;

export function settingsFile(host: Host): string {
  return path.join(userFolders(host).config, 'settings.toml');
}

export function loadSettings(host: Host): Settings {
  const overrides = Object.entries(VARIABLES).flatMap(([key, names]) => {
    const value = names.map((name) => host.env[name]).find(Boolean);
    return value ? [[key, value]] : [];
  });
  const { GOPROXY: go, ...goVariables } = goSettings(host);
  const chosen = { go, ...savedSettings(host), ...Object.fromEntries(overrides) };
  return { ...validate(settingsSchema, chosen, 'the environment'), goVariables };
}

export function savedSettings(host: Host): Settings {
  const file = settingsFile(host);
  return validate(settingsSchema, existsSync(file) ? parseToml(readFileSync(file), file) : {}, file);
}

/** An undefined value removes the setting. */
export async function saveSettings(host: Host, changes: Partial<Settings>): Promise<void> {
  const file = settingsFile(host);
  const text = stringify(validate(settingsSchema, { ...savedSettings(host), ...changes }, file));
  // Proxy and index URLs may hold passwords.
  writeAtomically(file, text, 0o600);
}

// These say where modules come from. Others, such as GOFLAGS, would change what is built.
const GO_VARIABLES = ['GOPROXY', 'GOSUMDB', 'GONOSUMDB', 'GONOPROXY', 'GOPRIVATE', 'GOINSECURE'];

/** The user's download settings for Go: its variables, then what `go env -w` saved. Go need not be installed. */
function goSettings(host: Host): Record<string, string> {
  const lines = readGoFile(host).split('\n');
  const saved = Object.fromEntries(lines.map((line) => line.trim().split(/=(.*)/, 2)));
  return Object.fromEntries(
    GO_VARIABLES.map((name) => [name, host.env[name] || saved[name]]).filter(([, value]) => value),
  );
}

function readGoFile(host: Host): string {
  const file = host.env.GOENV || path.join(goConfigFolder(host), 'go', 'env');
  try {
    // A relative name, such as Go's "off", would be looked for in the checkout.
    return path.isAbsolute(file) ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

function goConfigFolder({ platform, env, home }: Host): string {
  if (platform === 'win32') return env.APPDATA ?? '';
  if (platform === 'darwin') return path.join(home, 'Library', 'Application Support');
  return env.XDG_CONFIG_HOME || path.join(home, '.config');
}

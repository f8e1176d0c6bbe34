import { BUILDS, SCRATCH, WORKSPACE } from '../../host/container-paths.ts';
import { fillPlaceholders, placeholdersIn } from '../../project/placeholders.ts';
import { psqlVariables } from '../../services/servers/postgres.ts';
import type { Contents } from './contents.ts';

/** The engine knows it by the same path, so that tests can mount what is in it. */
export const SHARED_FOLDER = '/tmp/devcontainer-shared';

/** What decides where downloads go. Each is taken from the host's environment or from .env, if it is set there. */
export const DOWNLOAD_VARIABLES = [
  'APT_MIRROR',
  'CONDA_MIRROR',
  'PIP_INDEX_URL',
  'PIP_TRUSTED_HOST',
  'UV_DEFAULT_INDEX',
  'npm_config_registry',
  'GOPROXY',
  'GOSUMDB',
  'http_proxy',
  'https_proxy',
  'no_proxy',
];

/** A suite's text as it reads in the dev container. Undefined if it names something that is not there. */
export function fillerOf({ sources, builds, docker }: Contents): (text: string) => string | undefined {
  const values = new Map([
    ['tmp', docker ? SHARED_FOLDER : SCRATCH],
    ['workspace', WORKSPACE],
    ...sources.map(({ name, folder }): [string, string] => [`sources.${name}`, folder]),
    ...builds.map(({ name }): [string, string] => [`builds.${name}`, `${BUILDS}/${name}`]),
  ]);
  const isAbsent = (name: string) => /^(image$|(sources|builds|mirrors)\.)/.test(name) && !values.has(name);
  return (text) => (placeholdersIn(text).some(isAbsent) ? undefined : fillPlaceholders(text, values));
}

/** Where two suites set one variable, the first has its way. */
export function variablesOf(contents: Contents): Record<string, string> {
  const fill = fillerOf(contents);
  const variables = new Map<string, string>();
  for (const {
    name: suite,
    suite: { env },
  } of contents.plans) {
    for (const [name, text] of Object.entries(env)) {
      const value = fill(text);
      if (value !== undefined && !variables.has(name)) variables.set(name, value);
      else if (value !== undefined && variables.get(name) !== value)
        contents.notices.push(`${name} is not what "${suite}" sets, since an earlier suite sets it too.`);
    }
  }
  const services = Object.fromEntries(contents.services.map(({ name, config }) => [name, config]));
  return {
    ...psqlVariables(services),
    ...(contents.docker && { TMPDIR: SHARED_FOLDER }),
    ...Object.fromEntries(variables),
  };
}

import path from 'node:path';
import { BUILDS, SOURCES, WORKSPACE } from '../host/container-paths.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { fillPlaceholders, placeholdersIn } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { CERTIFICATE_ENV, type NetworkAccess } from '../session/network.ts';
import type { Provisioned } from './provision.ts';

export interface ContainerSetup {
  scratch: string;
  /** Undefined without a network. */
  access: NetworkAccess | undefined;
  hasCertificates: boolean;
}

/** What each `${...}` of the suite stands for in the container. */
export function placeholderValues(
  { image, sources, builds }: Provisioned,
  { scratch, access }: ContainerSetup,
): Map<string, string> {
  const sourceFolders = Object.entries(sources).map(([name, source]): [string, string] => [
    `sources.${name}`,
    source.kind === 'in-tree' ? path.posix.join(WORKSPACE, source.root) : `${SOURCES}/${name}`,
  ]);
  return new Map([
    ['tmp', scratch],
    ['workspace', WORKSPACE],
    ['image', image.name],
    ['mirrors.pypi', withoutCredentials(access?.env.PIP_INDEX_URL ?? '')],
    ...sourceFolders,
    ...Object.keys(builds).map((name): [string, string] => [`builds.${name}`, `${BUILDS}/${name}`]),
  ]);
}

/** The variables of the setup commands and the tests. None comes from the host but where downloads go. */
export function suiteVariables(
  { suite }: SuitePlan,
  values: Map<string, string>,
  setup: ContainerSetup,
): Record<string, string> {
  const { scratch, access, hasCertificates } = setup;
  // Tests print their variables into reports that get shared, so they get no password.
  const downloads = Object.entries(access?.env ?? {}).map(([name, value]) => [name, withoutCredentials(value)]);
  const hasValue = (text: string) => placeholdersIn(text).every((name) => values.get(name) !== '');
  const own = Object.entries(suite.env).filter(([, text]) => hasValue(text));
  return {
    CI: 'true',
    ...(suite.docker && { TMPDIR: scratch }),
    ...(access && hasCertificates && CERTIFICATE_ENV),
    ...Object.fromEntries(downloads),
    ...Object.fromEntries(own.map(([name, text]) => [name, fillPlaceholders(text, values)])),
  };
}

import path from 'node:path';
import * as z from 'zod';
import * as field from '../fields.ts';

export const pythonTable = field.table({
  version: field.oneOrMore(field.pythonVersion).optional().describe('One version, or a list: the suite runs on each.'),
  directory: field.relativePath.optional().describe("Where the install runs. Default: the suite's directory."),
  groups: z.array(field.packageName).optional().describe('Dependency groups of uv.lock. Default: as `uv sync --dev`.'),
  locked: z
    .boolean()
    .optional()
    .describe('Whether an out-of-date uv.lock fails the install. Default: as in the job, else true.'),
  all_packages: z.boolean().optional().describe('Install every member of a uv workspace.'),
  requirements: field.oneOrMore(field.relativePath).optional().describe('Requirements files, in place of uv.lock.'),
  install: z.array(field.text).min(1).optional().describe('Shell commands that install, in place of uv.lock.'),
  inputs: z.array(field.relativePath).optional().describe('Patterns of more files whose change must install again.'),
  apt: z
    .array(z.string().regex(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/, 'not a Debian package name'))
    .optional()
    .describe('Debian packages.'),
});

export type PythonConfig = z.output<typeof pythonTable>;

/** The keys of a suite that decide its Python. */
interface Suite {
  python: PythonConfig | false;
  run?: string[] | undefined;
  directory: string;
  extras: string[];
}

/** What happens when uv.lock is out of date: as with `uv sync --locked`, `uv sync --frozen` or plain `uv sync`. */
export type StaleLock = 'fail' | 'ignore' | 'update';

export interface UvInstaller {
  kind: 'uv';
  groups: string[] | undefined;
  extras: string[];
  allPackages: boolean;
  staleLock: StaleLock;
  /** Whether the user chose `staleLock`, with `locked`. Otherwise a suite's job may. */
  isStaleLockChosen: boolean;
}

export type Installer =
  UvInstaller | { kind: 'requirements'; files: string[] } | { kind: 'commands'; commands: string[] };

export interface PythonPlan {
  version: string;
  /** Where the install runs, from the project. `inputs` and requirements files start there. */
  directory: string;
  installer: Installer;
  inputs: string[];
  apt: string[];
  /** A command suite that only inherits Python installs nothing where the installer's files are absent. */
  isInstallOptional: boolean;
}

/** A suite's own way to install replaces the project's; every other key overrides alone. */
export function pythonOf(config: { python: PythonConfig }, suite: Suite): PythonConfig {
  if (suite.python === false) return {};
  const { requirements, install, groups, all_packages, locked, ...common } = config.python;
  const own = suite.python;
  if (own.requirements || own.install) return { ...common, ...own };
  return own.groups ? { ...common, all_packages, locked, ...own } : { ...config.python, ...own };
}

export function planPython(config: { python: PythonConfig }, suite: Suite, version: string): PythonPlan {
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
          staleLock: python.locked === false ? 'ignore' : 'fail',
          isStaleLockChosen: python.locked !== undefined,
        };
  const directory = path.posix.normalize(python.directory ?? suite.directory);
  const namesInstall = suite.python && (suite.python.requirements || suite.python.install || suite.python.groups);
  const isInstallOptional = Boolean(suite.run) && !namesInstall && suite.extras.length === 0;
  return {
    version,
    directory,
    installer,
    inputs: python.inputs ?? [],
    apt: (python.apt ?? []).toSorted(),
    isInstallOptional,
  };
}

/** Why we cannot supply a Python that a workflow may name, if that shows without asking conda-forge. */
export function whyPythonIsUnsupplied(version: string): string | undefined {
  const [, major, minor = '99'] = /^(\d+)(?:\.(\d+))?(?:\.(?:\d+|x))?$/.exec(version) ?? [];
  if (!major) return `Python "${version}" cannot be supplied: only released, ordinary builds of CPython can`;
  if (major !== '3' || Number(minor) < 8) return `Python ${version} cannot be supplied: the oldest that can is 3.8`;
  return undefined;
}

export function* pythonMistakes(
  python: PythonConfig,
  { extras, run }: Suite,
): Generator<[key: string, message: string]> {
  const needsPython = !run || Object.keys(python).length > 0;
  if (needsPython && !python.version) yield ['python.version', 'no Python version is named, here or under [python]'];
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

import path from 'node:path';
import type { ImageService, PostgresService } from '../../project/tables/services.ts';
import type { ProjectFiles } from '../files.ts';
import { LIMITS } from '../syntax/limits.ts';
import { pathWithin, quoteForUser } from '../syntax/markers.ts';
import type { Option } from '../syntax/options.ts';
import { type Origin, type Place, type Sourced, Unreadable, type UnreadStep } from '../unread.ts';

export type Variables = Map<string, Sourced<string>>;

/** One simple command, expanded. */
export interface Call {
  words: string[];
  env: Variables;
  cwd: string;
  origin: Origin;
}

export interface Install extends Call {
  /** The options of a `uv sync`, or of the sync that `uv run` makes first. */
  sync?: { options: Option[]; isExact: boolean; lockFlag: '--frozen' | '--locked' | undefined };
  /** With pip or `--system`, and so never into the environment of `uv sync`. */
  isSystem?: boolean;
}

export interface Service {
  config: PostgresService | Omit<ImageService, 'timeout'>;
  origin: Origin;
  /** By key of `config`. */
  places: Record<string, Place>;
}

export interface Checkout {
  folder: string;
  repository: Sourced<string>;
  revision: Sourced<string>;
}

export interface Build {
  output: string;
  folder: string;
  package: string;
  go: Sourced<string>;
  origin: Origin;
}

/** What the steps so far have done to the runner. Each test call keeps a copy. */
export interface Machine {
  /** Where the repository is checked out. */
  root: string;
  env: Variables;
  /** The Python that each way of choosing one has named. */
  python: Partial<Record<'action' | 'uvInstall' | 'uvRequest', Sourced<string>>>;
  /** Where uv made the environment, and so chose the Python. */
  uvFolder?: string;
  go?: Sourced<string>;
  checkouts: Checkout[];
  builds: Build[];
  installs: Install[];
  upgradesPip?: boolean;
  apt: Sourced<string>[];
  setup: Call[];
  services: Record<string, Service>;
  docker?: Origin;
  images: Sourced<string>[];
  unread: UnreadStep[];
}

/** A command that runs tests, and the machine that it finds. */
export interface TestCall extends Call {
  machine: Machine;
  /** Set when pytest is behind a tool or a script: the text of that command. Otherwise `words` are pytest's arguments. */
  hiddenBy?: string;
  /** `python -m pytest` puts the working directory on the import path. */
  isModule?: boolean;
  minutes?: Sourced<string>;
  uploads: string[];
}

export interface Reading {
  files: ProjectFiles;
  machine: Machine;
  tests: TestCall[];
  /** How many commands have been met. */
  commands: number;
  /** How much more script may be read, for all the combinations of a job together. */
  budget: { bytes: number };
}

export function addTestCall(reading: Reading, call: Call, kind: Pick<TestCall, 'hiddenBy' | 'isModule'>): void {
  // The job is refused once its steps have been walked.
  if (reading.tests.length > LIMITS.pytestRuns) return;
  const { python, services, checkouts, builds, installs, apt, setup, images, unread } = reading.machine;
  const lists = { checkouts, builds, installs, apt, setup, images, unread };
  const copies = Object.fromEntries(Object.entries(lists).map(([key, list]) => [key, [...list]]));
  const machine = { ...reading.machine, ...copies, ...structuredClone({ python, services }) };
  reading.tests.push({ ...call, ...kind, env: new Map(call.env), machine, uploads: [] });
}

/** A path on the runner as a path from the repository's root. */
export function inRepository(machine: Machine, ...segments: string[]): string {
  const file = path.posix.resolve('/', ...segments);
  const relative = pathWithin(machine.root, file);
  if (relative === undefined) throw new Unreadable(`${quoteForUser(file)} is outside the repository`);
  return relative;
}

import path from 'node:path';
import type { StaleLock } from '../../project/tables/python.ts';
import type { ServiceConfig } from '../../project/tables/services.ts';
import type { ProjectFiles } from '../files.ts';
import type { Option } from '../shell/options.ts';
import { type Origin, type Place, type Sourced, Unreadable, type UnreadStep } from '../unread.ts';
import { pathWithin, quoteForUser, WORKSPACE } from './markers.ts';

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
  config: ServiceConfig;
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

/** What the steps so far have done to the runner. Each command keeps a copy. */
export interface RunnerState {
  /** Where the repository is checked out. */
  root: string;
  /** Of the repository's own checkout. A depth of 0 is all of it. */
  history: { depth: number; tags: boolean };
  env: Variables;
  /** The Python that each way of choosing one has named. */
  python: Partial<Record<'action' | 'uvInstall' | 'uvRequest', Sourced<string>>>;
  /** Where uv made the environment, and so chose the Python. */
  uvFolder?: string;
  /** What uv has done so far if uv.lock is out of date. */
  staleLock?: Sourced<StaleLock>;
  /** What the job's Node steps say, if it has any. */
  node?: Partial<Record<'version' | 'folder', Sourced<string>>>;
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
  /** Whatever was not read, apart from commands. */
  unread: UnreadPart[];
}

export interface UnreadPart extends UnreadStep {
  /** It has `continue-on-error`. */
  mayFail?: boolean;
  /** It only sets up Node or installs its packages, as a suite with `node` does. */
  isNode?: boolean;
}

/** A command that can fail or change something, and the runner as it finds it. */
export interface JobCommand extends Call {
  /**
   * A `check` leaves nothing that a later command needs. What a `preparation` does is in the state of the commands
   * after it. The `words` of `pytest` are its arguments.
   */
  kind: 'pytest' | 'check' | 'preparation' | 'unread';
  /** The same for two ways to write one command. */
  text: string;
  /** The same in each combination of a matrix. */
  position: string;
  runner: RunnerState;
  /** Why it is `unread`. */
  reason?: string;
  /** `python -m pytest` puts the working directory on the import path. */
  isModule?: boolean;
  /** Its step has `continue-on-error`. */
  mayFail?: boolean;
  minutes?: Sourced<string>;
  uploads: string[];
}

export interface Reading {
  files: ProjectFiles;
  runner: RunnerState;
  commands: JobCommand[];
  /** How many commands have been met, with those that do nothing. */
  count: number;
  /** How much more script may be read, for all the combinations of a job together. */
  budget: { bytes: number };
}

export function startReading(files: ProjectFiles, env: Variables, budget: Reading['budget']): Reading {
  const lists = { checkouts: [], builds: [], installs: [], apt: [], setup: [], images: [], unread: [] };
  const runner = { root: WORKSPACE, history: { depth: 1, tags: false }, env, python: {}, services: {}, ...lists };
  return { files, runner, commands: [], count: 0, budget };
}

/** Records a command as `unread`, for its reader to correct. */
export function addCommand({ runner, commands }: Reading, call: Call, text: string): JobCommand {
  const { python, services } = runner;
  const lists = Object.entries(runner).flatMap(([key, value]) => (Array.isArray(value) ? [[key, [...value]]] : []));
  const place = `${call.origin.acknowledgement}:${call.origin.line}:`;
  const command: JobCommand = {
    ...call,
    env: new Map(call.env),
    kind: 'unread',
    text,
    position: place + commands.filter(({ position }) => position.startsWith(place)).length,
    runner: { ...runner, ...Object.fromEntries(lists), ...structuredClone({ python, services }) },
    uploads: [],
  };
  commands.push(command);
  return command;
}

/** A path on the runner as a path from the repository's root. */
export function inRepository(runner: RunnerState, ...segments: string[]): string {
  const file = path.posix.resolve('/', ...segments);
  const relative = pathWithin(runner.root, file);
  if (relative === undefined) throw new Unreadable(`${quoteForUser(file)} is outside the repository`);
  return relative;
}

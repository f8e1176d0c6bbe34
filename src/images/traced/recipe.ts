import path from 'node:path';
import type { Image } from '../../engine/images.ts';
import { USER, WORKSPACE } from '../../host/container-paths.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import type { Builder } from '../builder.ts';
import type { Labels, Recipe } from '../recipe.ts';
import type { Inventory } from './inventory.ts';

export interface TraceOptions {
  /** It uses sudo, which cannot work under strace. This only saves the try that would find that out. */
  asksForRoot?: boolean;
  /** It starts strace itself, for those of its parts that could look for any name: see trace.py. */
  choosesCalls?: boolean;
}

/** Gives the command that runs this one and records what it uses. */
export type Trace = (command: string[], options?: TraceOptions) => string[];

/** A recipe that runs in a checkout. Its image is reused until something that its command used changes. */
export interface TracedRecipe extends Omit<Recipe, 'downloads' | 'cache'> {
  snapshot: Snapshot;
  /** Where the command runs, from the snapshot's root. */
  folder: string;
  /**
   * Does the work, and throws if that fails. Only what a command given to `traced` uses counts, so `inputs` must tell
   * what it runs. It may be called again in a new builder, also while tests run.
   */
  run(builder: Builder, traced: Trace): Promise<void>;
  /** Files that count as read although no trace may show it, and patterns of more. */
  alsoReads?: { files: string[]; patterns: string[] };
  /** Whether the image keeps the checkout, with what the command left in it. It does if `from` has one. */
  keepsCheckout: boolean;
  /** Refuses input that cannot work, before a container starts. */
  check?(): Promise<void>;
  /**
   * An image above `from` to run on in its place, given the one that the last result began with. Only for a command
   * that then leaves the very same files.
   */
  chooseStart?(earlier: Image | undefined): Promise<Image | undefined>;
  /** Asked after `run`. Without it, the result counts as pinned. */
  inventory?(builder: Builder): Promise<Inventory>;
  finish?(builder: Builder): Promise<Labels>;
}

/** The part of a recipe that runs one command, as the tests' user, in a folder of the checkout. */
export function runningIn(
  folder: string,
  command: string[],
  options?: TraceOptions,
): Pick<TracedRecipe, 'folder' | 'inputs' | 'run'> {
  const cwd = path.posix.join(WORKSPACE, folder);
  const run: TracedRecipe['run'] = (builder, traced) => builder.run(traced(command, options), { user: USER, cwd });
  return { folder, inputs: command, run };
}

const SCRIPTS = [
  'checkout.sh',
  'recipes/trace.py',
  'recipes/trace_calls.py',
  'recipes/trace_files.py',
  'python/downloads.py',
];

/** Its key names a family: the images that one recipe made from different states of a checkout. */
export function plainRecipe({ projectId }: ConnectedSession, traced: TracedRecipe): Recipe {
  const inputs = [projectId, traced.folder, traced.alsoReads, traced.inputs];
  return { ...traced, scripts: [...SCRIPTS, ...traced.scripts], inputs, downloads: 'shared', cache: 'project' };
}

import * as z from 'zod';
import type { Image } from '../../engine/images.ts';
import { RECIPES, SCRIPTS, SYSTEM_PYTHON, WORKSPACE } from '../../host/container-paths.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { type Builder, withBuilder } from '../builder.ts';
import { compilerImage } from '../tools.ts';
import type { Inventory } from './inventory.ts';
import { combine, type Reads, readsSchema } from './reads.ts';
import type { Trace, TracedRecipe } from './recipe.ts';

/** A builder in which a recipe has succeeded. */
export interface Attempt {
  builder: Builder;
  from: Image;
  reads: Reads;
  inventory: Inventory;
}

const reportSchema = z.object({ reads: readsSchema, needsCompiler: z.boolean(), needsRoot: z.boolean() });

/** Runs one of our scripts on Debian's Python, with the modules beside it and none of a project's. */
export function ownScript(file: string, ...args: string[]): string[] {
  return [SYSTEM_PYTHON, '-ESB', file, ...args];
}

/** Gives the command caches for uv and pip that cannot be out of date. The project's cache must be mounted. */
export function withDownloads(command: string[]): string[] {
  return ownScript(`${SCRIPTS}/python/downloads.py`, ...command);
}

/**
 * Runs the recipe, and again in a new builder if it turns out to need a compiler or root. Nothing is remembered of
 * that, so a warm cache and an empty one take the same way.
 */
export async function attempt<Result>(
  session: ConnectedSession,
  recipe: TracedRecipe,
  log: (line: string) => void,
  use: (attempt: Attempt) => Promise<Result>,
  { from = recipe.from, asksForRoot = false } = {},
): Promise<Result> {
  const { snapshot, title } = recipe;
  const traced: Trace = (command, options) => {
    const calls = asksForRoot || options?.asksForRoot ? 'none' : options?.choosesCalls ? 'chosen' : 'all';
    return withDownloads(ownScript(`${RECIPES}/trace.py`, WORKSPACE, calls, ...command));
  };
  const spec = { title, from, downloads: 'shared', cache: 'project' } as const;
  const outcome = await withBuilder(session, spec, log, async (builder) => {
    await builder.checkOut(snapshot, WORKSPACE, from.labels.snapshot);
    const running = recipe.run(builder, traced);
    const taking = running.catch(() => {}).then(() => takeReports(builder));
    const reports = await taking.catch(() => []);
    const needsCompiler = !from.labels.compiler && reports.some((report) => report.needsCompiler);
    const needsRoot = !asksForRoot && reports.some((report) => report.needsRoot);
    if (needsCompiler || needsRoot) return { needsCompiler, needsRoot };
    await running;
    await taking;
    const named = { files: recipe.alsoReads?.files ?? [], folders: [], probed: [] };
    const reads = await combine(snapshot, [...reports.map((report) => report.reads), named]);
    const inventory = (await recipe.inventory?.(builder)) ?? { packages: {}, isPinned: true };
    return { result: await use({ builder, from, reads, inventory }) };
  });
  if ('result' in outcome) return outcome.result as Result;
  log(`Starting again, ${outcome.needsCompiler ? 'with a compiler' : 'so that sudo can work'}`);
  return attempt(session, recipe, log, use, {
    from: outcome.needsCompiler ? await compilerImage(session, from) : from,
    asksForRoot: asksForRoot || outcome.needsRoot,
  });
}

async function takeReports(builder: Builder) {
  return (await builder.take('reads')).split('\n').map((line) => reportSchema.parse(JSON.parse(line)));
}

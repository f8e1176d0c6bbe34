import { IMPORTED, readMetadata } from '../cache/metadata.ts';
import type { Image } from '../engine/images.ts';
import { makeImage } from '../images/recipe.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Precompiler } from './toolchain.ts';

/** Fewer are quickly added to each image above. */
const WORTH_A_LAYER = 2000;

/** A start for the install of the project itself, so that a new module does not store all that bytecode again. */
export async function precompiledImage(
  session: ConnectedSession,
  from: Image,
  { scripts, run }: Precompiler,
): Promise<Image | undefined> {
  const imported = readMetadata<string[]>(session, IMPORTED) ?? [];
  if (imported.length < WORTH_A_LAYER) return undefined;
  const inputs = [session.projectId, imported];
  const recipe = { kind: 'bytecode', title: 'bytecode of dependencies', from, scripts, inputs };
  return makeImage(session, { ...recipe, downloads: 'none', cache: 'project' }, (builder) => run(builder, imported));
}

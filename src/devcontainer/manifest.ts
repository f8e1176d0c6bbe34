import path from 'node:path';
import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import type { DevRequest } from './contents/contents.ts';
import { readExisting } from './files.ts';

export const MANIFEST = 'generated.json';

const manifestSchema = z.object({
  suites: z.array(z.string()),
  python: z.string().optional(),
  docker: z.boolean(),
  /** The digest of each file as we wrote it, which tells the user's edits from a change of the configuration. */
  files: z.record(z.string().regex(/^([\w-]+\/)*\.?\w[\w.-]*$/), z.string()),
});

export type Manifest = z.output<typeof manifestSchema>;

export function manifestOf(request: DevRequest, files: Record<string, string>): Manifest {
  return { ...request, files: Object.fromEntries(Object.entries(files).map(([name, text]) => [name, digestOf(text)])) };
}

/** Undefined for a folder that we did not write. */
export function readManifest(folder: string): Manifest | undefined {
  const text = readExisting(folder, MANIFEST);
  try {
    return text === undefined ? undefined : manifestSchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new UsageError('config', `${path.join(folder, MANIFEST)} is damaged`, {
      fix: 'Remove it, and run: contract devcontainer --force',
      cause,
    });
  }
}

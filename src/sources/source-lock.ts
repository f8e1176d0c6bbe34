import { createHash } from 'node:crypto';
import * as z from 'zod';
import { SuiteFailure, UsageError } from '../errors.ts';
import { validate } from '../host/documents.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { decodeText, MAX_FILE_BYTES } from '../host/text.ts';
import * as field from '../project/fields.ts';
import { repositoryPath } from '../project/paths.ts';
import { isRegular } from '../snapshots/reader.ts';
import { EscapingPath } from '../snapshots/resolve-path.ts';
import { readerOf } from '../snapshots/tree-snapshot.ts';
import type { ProjectSnapshot, Snapshot } from '../snapshots/types.ts';
import { listJsonStrings } from './json-strings.ts';

export const IN_TREE = 'in-tree';

const anyLock = z.object({ revision: z.string(), files: z.record(z.string(), field.sha256) });
const externalLock = z.object({ repository: field.repository });
const inTreeLock = z.object({ repository: z.string().optional(), root: field.relativePath });

export type SourceLock = {
  /** From the repository's root. */
  file: string;
  revision: string;
  /** Lower-case SHA-256 by path. */
  digests: Map<string, string>;
} & ({ kind: 'external'; repository: string } | { kind: 'in-tree'; repository: string | undefined; root: string });

/** A file's SHA-256, or why it has none. */
export type Measurement = { digest: string } | { problem: string };

export async function readLock(name: string, lockPath: string, project: ProjectSnapshot): Promise<SourceLock> {
  const lock = await parseLock(lockPath, project).catch((cause) => {
    if (!(cause instanceof UsageError)) throw cause;
    const message = `the lock of source "${name}" cannot be used\n  ${cause.message.replaceAll('\n', '\n  ')}`;
    throw new SuiteFailure('source-lock', withoutCredentials(message), cause.fix ? { fix: cause.fix } : {});
  });
  if (lock.kind === IN_TREE) return lock;
  return { ...lock, revision: validate(z.object({ revision: field.commitId }), lock, lock.file).revision };
}

/** Hashes files below `root` as they are checked out. */
export async function measureFiles(
  snapshot: Snapshot,
  root: string,
  files: string[],
): Promise<Map<string, Measurement>> {
  const reader = readerOf(snapshot);
  const entries = await reader.entries();
  const measurements = new Map<string, Measurement>();
  const found: { file: string; target: string }[] = [];
  for (const file of files) {
    try {
      const target = await reader.resolve(file, root);
      measurements.set(file, { problem: target === undefined ? 'missing' : 'not a file' });
      if (target !== undefined && isRegular(entries.get(target)?.mode)) found.push({ file, target });
    } catch (error) {
      if (!(error instanceof EscapingPath)) throw error;
      measurements.set(file, { problem: "leaves the source's root" });
    }
  }
  const contents = await reader.readAll(found.map(({ target }) => target));
  for (const [at, { file }] of found.entries()) {
    const digest = createHash('sha256').update(contents[at] as Buffer);
    measurements.set(file, { digest: digest.digest('hex') });
  }
  return measurements;
}

/** Lists files, each with what is wrong below it. */
export function describeFaults(faults: [file: string, fault: string][]): string {
  const lines = faults.slice(0, 10).map(([file, fault]) => `  ${JSON.stringify(file).slice(1, -1)}\n    ${fault}`);
  return [...lines, ...(faults.length > 10 ? [`  and ${faults.length - 10} more`] : [])].join('\n');
}

async function parseLock(lockPath: string, project: ProjectSnapshot): Promise<SourceLock> {
  const file = repositoryPath(project.subfolder, lockPath);
  const bytes = await project.read(file, MAX_FILE_BYTES);
  if (!bytes) throw new UsageError('config', `${file} is not among the files that Git would commit`);
  const { document, strings } = parseJson(decodeText(bytes, file), file);
  const { revision } = validate(anyLock, document, file);
  // Not from the schema's output, which passes over a file named __proto__.
  const locked = strings.filter(({ keys }) => keys.length === 2 && keys[0] === 'files');
  const digests = new Map(locked.map(({ keys, value }) => [keys[1] as string, value.toLowerCase()]));
  if (digests.size === 0) throw new UsageError('config', `${file}: files: no file is locked`);
  if (revision !== IN_TREE) {
    return { kind: 'external', file, revision, digests, ...validate(externalLock, document, file) };
  }

  const { repository, root: written } = validate(inTreeLock, document, file);
  const reader = readerOf(project);
  const root = await reader.resolve(repositoryPath(project.subfolder, written));
  if (root === undefined || (root !== '' && (await reader.entries()).get(root)?.mode !== '040000')) {
    throw new UsageError('config', `${file}: root: "${written}" is not a folder that Git would commit`);
  }
  return { kind: IN_TREE, file, revision, digests, repository, root };
}

function parseJson(text: string, file: string) {
  if (text.trim() === '') throw new UsageError('config', `${file} is empty`);
  try {
    return { document: JSON.parse(text) as unknown, strings: listJsonStrings(text) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The parser may quote the text around the mistake, which could be part of a password.
    const reason = error.message.replace(/, (\.\.\.)?".*is not valid JSON$/s, '');
    throw new UsageError('config', `${file} is not valid JSON: ${reason}`);
  }
}

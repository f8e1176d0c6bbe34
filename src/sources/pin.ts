import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { SuiteFailure, UsageError } from '../errors.ts';
import type { GitContext } from '../git/context.ts';
import { gitPath } from '../git/names.ts';
import { isInside, realPath } from '../host/folders.ts';
import { decodeText, refuseOversize } from '../host/text.ts';
import type { SourceConfig } from '../project/schema.ts';
import type { ProjectSnapshot, Snapshot } from '../snapshots/types.ts';
import { openCommit, resolveRef } from './fetch.ts';
import { listJsonStrings, type PlacedString } from './json-strings.ts';
import { describeFaults, IN_TREE, measureFiles, readLock, type SourceLock } from './source-lock.ts';
import { listTomlStrings } from './toml-strings.ts';

export interface PinRequest {
  name: string;
  ref: string;
  source: SourceConfig;
  project: ProjectSnapshot;
  /** The contracts.toml, from the repository's root. Undefined for a built-in profile. */
  configFile: string | undefined;
}

export interface PinProposal {
  from: string;
  to: string;
  /** From the repository's root. */
  file: string;
  content: Buffer;
}

type Edit = [keys: string[], value: string];

/** Works out the file that pins a source to `ref`. It writes nothing. */
export async function proposePin(request: PinRequest, context: GitContext): Promise<PinProposal> {
  const { name, ref, source, project, configFile } = request;
  if (!('lock' in source)) {
    if (configFile === undefined) {
      throw new UsageError(
        'usage',
        `source "${name}" is pinned by the built-in profile, not by a file of the project`,
        {
          fix: 'Give the project a contracts.toml of its own to move this pin.',
        },
      );
    }
    const to = await withCommit(source.repository, ref, context, async (_, commit) => commit);
    const edits: Edit[] = [[['sources', name, 'revision'], to]];
    return { from: source.revision, to, ...(await rewrite(project, configFile, listTomlStrings, edits)) };
  }

  const lock = await readLock(name, source.lock, project);
  const propose = async (snapshot: Snapshot, root: string, to: string) => {
    const edits: Edit[] = [[['revision'], to], ...(await recompute(request, lock, snapshot, root))];
    return { from: lock.revision, to, ...(await rewrite(project, lock.file, listJsonStrings, edits)) };
  };
  if (lock.kind === 'external') {
    return withCommit(lock.repository, ref, context, (snapshot, commit) => propose(snapshot, '', commit));
  }
  if (ref === IN_TREE) return propose(project, lock.root, IN_TREE);
  throw new UsageError('usage', `source "${name}" is a folder of this repository, so it cannot move to "${ref}"`, {
    fix: `To accept the files as they are: contract pin ${name} ${IN_TREE}`,
  });
}

async function withCommit<Result>(
  repository: string,
  ref: string,
  context: GitContext,
  use: (snapshot: Snapshot, commit: string) => Promise<Result>,
): Promise<Result> {
  const commit = await resolveRef(repository, ref, context);
  const snapshot = await openCommit(repository, commit, context);
  return use(snapshot, commit).finally(snapshot.dispose);
}

async function recompute({ name, ref }: PinRequest, lock: SourceLock, snapshot: Snapshot, root: string) {
  const edits: Edit[] = [];
  const faults: [string, string][] = [];
  for (const [file, found] of await measureFiles(snapshot, root, [...lock.digests.keys()])) {
    if ('problem' in found) faults.push([file, found.problem]);
    else edits.push([['files', file], found.digest]);
  }
  if (faults.length === 0) return edits;
  throw new SuiteFailure('source-mismatch', `source "${name}" cannot be pinned to ${ref}\n${describeFaults(faults)}`, {
    fix: `If a file has moved, change its name in ${lock.file} first.`,
  });
}

/** Starts from the file on disk: the snapshot may hold it with other line endings. */
async function rewrite(
  { root }: ProjectSnapshot,
  name: string,
  listStrings: (text: string) => PlacedString[],
  edits: Edit[],
): Promise<{ file: string; content: Buffer }> {
  const file = path.resolve(root, name);
  const real = existsSync(file) && realPath(file);
  if (!real || !isInside(root, real)) throw new UsageError('config', `${name} is not a file of the working tree`);
  refuseOversize((await stat(real)).size, name);
  const bytes = await readFile(real);
  const text = decodeText(bytes, name);
  const byteOrderMark = bytes.subarray(0, bytes.length - Buffer.byteLength(text));

  const pending = new Map(edits.map(([keys, value]) => [JSON.stringify(keys), value]));
  let written = '';
  let position = 0;
  for (const { keys, value, start, end } of listStrings(text)) {
    const replacement = pending.get(JSON.stringify(keys));
    pending.delete(JSON.stringify(keys));
    if (replacement === undefined || replacement === value.toLowerCase()) continue;
    const quote = text[start];
    written += `${text.slice(position, start)}${quote}${replacement}${quote}`;
    position = end;
  }
  if (pending.size > 0) {
    throw new UsageError('config', `${name} has changed since it was read`, { fix: 'Run the command again.' });
  }
  const content = Buffer.concat([byteOrderMark, Buffer.from(written + text.slice(position))]);
  return { file: gitPath(root, real), content };
}

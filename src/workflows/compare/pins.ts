import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { SuitePlan } from '../../project/plan.ts';
import { listJsonStrings, type PlacedString } from '../../sources/json-strings.ts';
import { IN_TREE } from '../../sources/source-lock.ts';
import type { ProjectFiles } from '../files.ts';
import { readText } from '../project-files.ts';
import type { Place } from '../unread.ts';

/** Another repository at a commit, or a folder of this one, written with its placeholder. */
export type Pin = ({ repository: string; revision: string } | { folder: string }) & { places?: Record<string, Place> };

/** What each source of a suite is, looking into its lock where it has one. */
export async function readPins(files: ProjectFiles, plan: SuitePlan): Promise<Map<string, Pin>> {
  const pins = new Map<string, Pin>();
  for (const [name, source] of Object.entries({ ...plan.sources, ...plan.buildSources })) {
    pins.set(name, 'lock' in source ? await readLockedPin(files, source.lock) : source);
  }
  return pins;
}

async function readLockedPin(files: ProjectFiles, lock: string): Promise<Pin> {
  const file = repositoryPath(files.subfolder, lock);
  const text = (await readText(files, file)) ?? '';
  const strings = stringsOf(text);
  const [repository, revision, root] = ['repository', 'revision', 'root'].map((key) =>
    strings.findLast(({ keys }) => keys.length === 1 && keys[0] === key),
  );
  if (revision?.value === IN_TREE && root) {
    return { folder: path.posix.join('${workspace}', repositoryPath(files.subfolder, root.value)) };
  }
  if (!repository || !revision) throw new UsageError('config', `${file} is missing, or is not a source lock`);
  const placeOf = ({ start }: { start: number }) => ({ file, line: text.slice(0, start).split('\n').length });
  const places = { repository: placeOf(repository), revision: placeOf(revision) };
  return { repository: repository.value, revision: revision.value.toLowerCase(), places };
}

function stringsOf(text: string): PlacedString[] {
  try {
    JSON.parse(text);
    return listJsonStrings(text);
  } catch {
    return [];
  }
}

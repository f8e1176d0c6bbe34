import path from 'node:path';
import type { ConfigInput } from '../../project/schema.ts';
import type { ProjectFiles } from '../files.ts';
import { inRepository, type JobCommand, type UnreadPart } from '../steps/state.ts';
import { acknowledgementOf, type Origin, type Place, reasonOf } from '../unread.ts';

type Tables = Required<ConfigInput>;
export type SuiteInput = Tables['suites'][string];
export type PythonInput = Tables['python'];

/** One suite and what it refers to, as they would be written. */
export interface SuiteDocument extends Pick<Tables, 'sources' | 'builds' | 'services'> {
  suite: SuiteInput & { python: PythonInput };
}

/** What a job can leave open, and `drift` then does not compare. */
export type Topic = 'version' | 'install' | 'pytest' | 'timeout' | 'docker';

/** A command on its way to becoming a suite. */
export interface Draft extends SuiteDocument {
  files: ProjectFiles;
  call: JobCommand;
  /** Whether it is described as a pytest suite, and not as one command of a suite. */
  isPytest: boolean;
  requiredSuite?: string;
  /** By dotted key, where those of the suite itself have no prefix. */
  places: Map<string, Place>;
  open: Set<Topic>;
  unread: UnreadPart[];
}

export function attempt<Result>(draft: Draft, origin: Origin, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    draft.unread.push({ ...origin, reason: reasonOf(error) });
    return undefined;
  }
}

/** For a gap that no step holds. It has its own acknowledgement, which that of the test step does not cover. */
export function noteGap(draft: Draft, subject: string, reason: string): void {
  draft.unread.push({
    ...draft.call.origin,
    step: subject,
    acknowledgement: acknowledgementOf(subject, reason),
    reason,
  });
}

/** A folder of the runner as a path from the project. */
export function fromProject({ files, call }: Draft, folder: string): string {
  return path.posix.relative(`/${files.subfolder}`, `/${inRepository(call.runner, folder)}`) || '.';
}

/** A valid name for a table, which none of `taken` has. */
export function freshName(wish: string, taken: string[]): string {
  const base = wish
    .replace(/[^\w-]+/g, '_')
    .replace(/^(?![A-Za-z])/, 'x')
    .slice(0, 56);
  let name = base;
  for (let count = 2; taken.includes(name) || name in Object.prototype; count++) name = `${base}-${count}`;
  return name;
}

import path from 'node:path';
import { pathWithin, quoteForUser, TEMP } from '../steps/markers.ts';
import { inRepository } from '../steps/state.ts';
import { attempt, type Draft } from './draft.ts';
import { parsePytestArguments } from './pytest-arguments.ts';
import { toConfigText } from './references.ts';

/** Fills in what pytest selects, its other arguments, and the files to keep. */
export function describePytest(draft: Draft): void {
  const { call, suite } = draft;
  const { requiredSuite, marker, paths, args, junit, filters } = parsePytestArguments(call.words);
  const note = (reason: string) => draft.unread.push({ ...call.origin, reason });
  draft.requiredSuite = requiredSuite;
  if (requiredSuite === undefined) suite.marker = marker ?? false;
  else suite.policy = 'project';
  if (requiredSuite !== undefined && marker) note('-m is left out: the project selects a required suite itself');
  for (const filter of filters) note(`${quoteForUser(filter.join(' '))} is left out: such a filter can never be green`);
  suite.paths = paths.flatMap((file) => attempt(draft, call.origin, () => fromDirectory(draft, file)) ?? []);
  suite.args = attempt(draft, call.origin, () => args.flat().map((word) => toConfigText(draft, word))) ?? [];
  suite.artifacts = call.uploads.flatMap((file) => {
    if (junit && file === path.posix.resolve(call.cwd, junit)) return [];
    if (pathWithin(TEMP, file)) return toConfigText(draft, file);
    return pathWithin(call.cwd, file)?.replaceAll('${', () => '$${') || [];
  });
}

function fromDirectory({ call }: Draft, file: string): string {
  inRepository(call.runner, call.cwd, file);
  return path.posix.relative(call.cwd, path.posix.resolve(call.cwd, file)) || '.';
}

import path from 'node:path';
import { existsAbove, normalNames, type Pyproject, readPyproject } from '../project-files.ts';
import { hasOption, names, type Option, parseOptions, valuesOf } from '../shell/options.ts';
import { joinWords } from '../shell/words.ts';
import { namesRunnerPath, pathWithin, quoteForUser } from '../steps/markers.ts';
import { type Install, inRepository } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';
import { attempt, type Draft, fromProject, noteGap } from './draft.ts';
import { checkoutOf } from './references.ts';

const LOCK_OPTIONS = names(`
  --dev --no-dev --group --no-group --all-groups --no-default-groups --extra --no-extra --all-extras --all-packages
`);
const REQUIREMENTS = names('-r --requirement --requirements');

/** Writes the job's installs in the plainest form that does the same: the lock, requirements files, or commands. */
export async function describeInstall(draft: Draft): Promise<void> {
  const { call, suite } = draft;
  const installs = await effectiveInstalls(draft);
  const [first] = installs;
  if (!first) {
    draft.open.add('install');
    if (draft.isPytest) noteGap(draft, 'install', 'no step that we read installs pytest');
    return;
  }
  const directory = fromProject(draft, first.cwd);
  if (directory !== suite.directory) suite.python.directory = directory;
  for (const key of ['python', 'extras']) draft.places.set(key, first.origin);
  const folder = inRepository(call.runner, first.cwd);
  const hasLock = await existsAbove(draft.files, folder, 'uv.lock');
  const isPlainSync = ({ sync, cwd }: Install) =>
    cwd === first.cwd && sync?.options.every(({ name }) => LOCK_OPTIONS.includes(name));
  if (hasLock && installs.every(isPlainSync)) {
    describeLock(draft, installs, await readPyproject(draft.files, folder));
    return;
  }
  const commands = installs.flatMap(
    (item) => attempt(draft, item.origin, () => toCommand(draft, item, first.cwd)) ?? [],
  );
  const { options, operands } = parseOptions(first.words.slice(first.words.indexOf('install') + 1), REQUIREMENTS);
  const isRequirements =
    !first.sync && operands.length === 0 && options.every(({ name }) => REQUIREMENTS.includes(name));
  if (isRequirements && installs.length === 1 && !namesRunnerPath(first.words.join(' '))) {
    suite.python.requirements = valuesOf(options, ...REQUIREMENTS).map((file) => path.posix.normalize(file));
  } else if (commands.length > 0) {
    const upgrades = call.runner.upgradesPip && !installs.some(({ sync }) => sync);
    suite.python.install = upgrades ? ['pip install --upgrade pip', ...commands] : commands;
  } else draft.open.add('install');
}

/** Drops what a later `uv sync` removes, and the sync of a `uv run` that has nothing to add. */
async function effectiveInstalls(draft: Draft): Promise<Install[]> {
  const { runner, cwd } = draft.call;
  // Outside a project, `uv run` has nothing to sync.
  const isProject = await existsAbove(
    draft.files,
    pathWithin(runner.root, runner.uvFolder ?? cwd) ?? '',
    'pyproject.toml',
  );
  const all = runner.installs.filter(({ sync }) => isProject || sync?.isExact !== false);
  const usesSync = all.some(({ sync }) => sync);
  const usable = all.filter((install) =>
    attempt(draft, install.origin, () => {
      if (usesSync && install.isSystem) throw new Unreadable('it installs outside the environment that uv makes');
      if (checkoutOf(draft, install.cwd)) throw new Unreadable('it installs from another repository');
      return fromProject(draft, install.cwd);
    }),
  );
  const isRemoved = (install: Install, at: number) =>
    usable.slice(at + 1).some(({ sync, cwd }) => sync?.isExact && cwd === install.cwd);
  const addsNothing = (install: Install, previous: Install | undefined) =>
    install.sync?.isExact === false && previous?.cwd === install.cwd && previous.words.join() === install.words.join();
  return usable.filter((install, at) => !isRemoved(install, at) && !addsNothing(install, usable[at - 1]));
}

function describeLock(draft: Draft, installs: Install[], project: Pyproject): void {
  const { suite } = draft;
  const syncs = installs.map(({ sync }) => sync?.options ?? []);
  const groups = normalNames(syncs.flatMap((options) => groupsOf(options, project)));
  if (groups.join() !== project.devGroups.join()) suite.python.groups = groups;
  if (hasOption(syncs.flat(), '--all-packages')) suite.python.all_packages = true;
  if (suite.python.all_packages && hasOption(syncs.flat(), '--all-extras', '--all-groups')) {
    noteGap(draft, 'install', "only the root project's extras and groups are listed, not its workspace members'");
  }
  suite.extras = normalNames(
    syncs.flatMap((options) =>
      without(
        hasOption(options, '--all-extras') ? project.extras : valuesOf(options, '--extra'),
        valuesOf(options, '--no-extra'),
      ),
    ),
  );
}

function groupsOf(options: Option[], project: Pyproject): string[] {
  const chosen = [
    ...(hasOption(options, '--no-default-groups') ? [] : project.defaultGroups),
    ...project.groups.filter((name) => hasOption(options, '--all-groups', ...(name === 'dev' ? ['--dev'] : []))),
    ...valuesOf(options, '--group'),
  ];
  return without(chosen, [...valuesOf(options, '--no-group'), ...(hasOption(options, '--no-dev') ? ['dev'] : [])]);
}

const without = (all: string[], some: string[]) => normalNames(all).filter((name) => !normalNames(some).includes(name));

function toCommand({ call }: Draft, { words, cwd, sync }: Install, directory: string): string {
  const root = path.posix.relative(cwd, call.runner.root) || '.';
  const flags = sync?.lockFlag ? [sync.lockFlag] : [];
  const command = joinWords([...words.map((word) => word.replaceAll(call.runner.root, root)), ...flags]);
  if (namesRunnerPath(command)) throw new Unreadable(`${quoteForUser(command)} names a folder of the runner`);
  return cwd === directory ? command : `cd ${joinWords([path.posix.relative(directory, cwd)])} && ${command}`;
}

import path from 'node:path';
import { SCRIPTS, WORKSPACE } from '../../host/container-paths.ts';
import { quoteWord } from '../../host/quote.ts';
import { secondsOf } from '../../host/units.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { Installer } from '../../project/tables/python.ts';
import { SERVER_TIMEOUT } from '../../services/servers/server.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';
import { shellCommand } from '../../steps/step.ts';
import { installsAnything } from '../../toolchains/python/install.ts';
import type { Contents } from '../contents/contents.ts';
import type { RecordedRecipe } from '../contents/recorder.ts';
import { fillerOf } from '../contents/variables.ts';

/** What runs once in a new container, with the checkout mounted. Its functions are in docker/devcontainer/steps.sh. */
export async function renderSetup(contents: Contents, snapshot: ProjectSnapshot): Promise<string> {
  const { plans, sources, builds, services, nodeInstalls } = contents;
  const folderOf = (directory: string) => path.posix.join(WORKSPACE, repositoryPath(snapshot.subfolder, directory));
  const pythons = plans.flatMap(({ python }) => python ?? []);
  const pythonLines = [];
  for (const plan of pythons) {
    if (await installsAnything(plan, snapshot))
      pythonLines.push(...installCommands(plan.installer).map((words) => inFolder(folderOf(plan.directory), words)));
  }
  const fill = fillerOf(contents);
  const sections = {
    'Python packages': [
      ...(pythons.length > 0
        ? ['uv venv --quiet --seed --allow-existing --no-project --python /opt/python/bin/python /opt/venv']
        : []),
      ...pythonLines,
    ],
    'Node packages': linesOf(nodeInstalls),
    'Pinned sources': sources.flatMap(({ name, folder, pin }) =>
      pin ? `${line(['fetch_source', pin.url, pin.revision, folder])} || go_on_without ${name}` : [],
    ),
    Programs: builds.flatMap(({ name, isExternal, recipes }) =>
      linesOf(recipes).map((text) => (isExternal ? `${text} || go_on_without ${name}` : text)),
    ),
    Services: services.flatMap(({ name, config }) =>
      config.port
        ? `await_service ${name} ${secondsOf('timeout' in config ? config.timeout : SERVER_TIMEOUT)} ${config.port}`
        : [],
    ),
    "The suites' setup commands": plans.flatMap(({ suite }) =>
      suite.setup
        .flatMap((text) => fill(text) ?? [])
        .map((text) => inFolder(folderOf(suite.directory), shellCommand(text))),
    ),
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? ['', `# ${title}`, ...new Set(lines)] : [],
  );
  return [
    'set -euo pipefail',
    '# shellcheck source=/dev/null',
    `. ${SCRIPTS}/devcontainer/steps.sh`,
    'await_start',
    ...body,
    '',
  ].join('\n');
}

/** Plain commands, which a person can repeat after a change to the dependencies. */
function installCommands(installer: Installer): string[][] {
  if (installer.kind === 'commands') return installer.commands.map(shellCommand);
  if (installer.kind === 'requirements')
    return [['uv', 'pip', 'install', ...installer.files.flatMap((file) => ['-r', file])]];
  const { groups, extras, allPackages } = installer;
  const chosen = (groups ?? ['dev']).map((group) => (group === 'dev' ? '--dev' : `--group=${group}`));
  return [
    [
      'uv_sync',
      ...(groups ? ['--no-default-groups'] : []),
      ...chosen,
      ...extras.map((extra) => `--extra=${extra}`),
      ...(allPackages ? ['--all-packages'] : []),
    ],
  ];
}

function linesOf(recipes: RecordedRecipe[]): string[] {
  return recipes.flatMap(({ commands }) => commands.map(({ words, cwd = '/' }) => inFolder(cwd, words)));
}

function inFolder(folder: string, words: string[]): string {
  return `(cd ${line([folder])} && ${line(words)})`;
}

function line(words: string[]): string {
  return words.map((word) => quoteWord(word, 'linux')).join(' ');
}

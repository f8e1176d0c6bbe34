import { findUpward, realPath } from '../../host/folders.ts';
import { isInToolkit, isProject } from '../../project/discover.ts';
import { readProjectFile } from '../../project/files.ts';
import { registeredSuites } from '../../project/langbot.ts';
import type { Project } from '../../project/project.ts';
import { alignColumns } from '../../report/summary.ts';
import type { Wizard } from './wizard.ts';

export async function whyNoSuites({ profile, directory, config }: Project): Promise<string | undefined> {
  if (Object.keys(config.suites).length === 0) return 'It has no suites. The commands below need none.';
  if (profile !== 'langbot' || (await registeredSuites(async (file) => readProjectFile(directory, file))))
    return undefined;
  return 'This LangBot checkout is older than its required suites. Update it to run them. The commands below work as it is.';
}

export function nextSteps(wizard: Wizard, program: string, project: Project): string {
  const rows = alignColumns([
    [`${program} check`, "Run the pull request's CI jobs here"],
    [`${program} hook`, 'Do that before each push'],
    [`${program} devcontainer`, 'Work in the same environment from your editor'],
  ]);
  return `\nNext${whereToRun(wizard, project)}:\n${rows.map((row) => `  ${row}\n`).join('')}`;
}

/** Empty if a command would find the project from here. */
export function whereToRun({ cwd }: Wizard, { directory }: Project): string {
  const nearest = findUpward(realPath(cwd), isProject);
  return (nearest ? nearest === directory : isInToolkit(cwd)) ? '' : `, in ${directory}`;
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../errors.ts';
import { findUpward, realPath, toolkitRoot } from '../../host/folders.ts';
import { savedSettings, saveSettings } from '../../host/settings.ts';
import { EXAMPLE_PROJECT, findProject, isInToolkit, isProject } from '../../project/discover.ts';
import { loadProject, type Project } from '../../project/project.ts';
import { printable } from '../../report/summary.ts';
import { resolveTyped } from './answers.ts';
import { cloneLangBot, mistakeInDestination } from './clone.ts';
import type { SetupFlags } from './flags.ts';
import type { Ask, Wizard } from './wizard.ts';

type Choice = Pick<SetupFlags, 'example' | 'clone'> & { project?: string | undefined };

/** Saves a choice that was made. With no flag and no terminal there is none, and it is the project that a run would find. */
export async function chooseProject(wizard: Wizard, flags: Choice): Promise<Project> {
  const { host, cwd, ask, say } = wizard;
  const isAnswered = flags.example || flags.clone !== undefined || flags.project !== undefined;
  const named = await folderOf(wizard, isAnswered || !ask ? flags : await askForProject(wizard, ask));
  const project = await loadProject(findProject({ named, cwd, chosen: savedSettings(host).project }), {
    forJobs: true,
  });
  say(`✓ Project: ${project.name} (${project.directory})`);
  if (named === undefined) return project;
  // The example is the default, and its path would go stale when the toolkit moves.
  const isExample = project.directory === realPath(EXAMPLE_PROJECT);
  await saveSettings(host, { project: isExample ? undefined : project.directory });
  say("  This choice counts only inside contractbox's own checkout.");
  say('  Elsewhere, the current folder or --project decides.');
  return project;
}

async function folderOf(wizard: Wizard, { example, clone, project }: Choice): Promise<string | undefined> {
  if (example) return EXAMPLE_PROJECT;
  if (clone === undefined) return project;
  const folder = path.resolve(wizard.cwd, clone);
  await cloneLangBot(wizard, folder);
  return folder;
}

async function askForProject(wizard: Wizard, ask: Ask): Promise<Choice> {
  const { host, cwd, say } = wizard;
  const here = findUpward(realPath(cwd), isProject);
  const saved = savedSettings(host).project;
  const earlier = saved !== here && saved && existsSync(saved) ? saved : undefined;
  if (!here && !isInToolkit(cwd)) say('  This folder is not a project yet. Try: contract check, or contract init');
  const choices = [
    ...(here ? [{ name: printable(`This folder (${here})`), value: here }] : []),
    ...(earlier ? [{ name: printable(`The one chosen before (${earlier})`), value: earlier }] : []),
    { name: 'The bundled example', value: EXAMPLE_PROJECT },
    { name: 'A LangBot checkout, or another project, on this machine', value: 'existing' },
    { name: 'A fresh clone of LangBot', value: 'clone' },
  ];
  const askForFolder = async (message: string, check: (folder: string) => string | undefined, usual?: string) => {
    const validate = (typed: string) => check(resolveTyped(wizard, typed)) ?? true;
    return resolveTyped(
      wizard,
      await ask<string>({ type: 'input', message, default: usual, required: true, validate }),
    );
  };
  const answer = await ask<string>({ type: 'select', message: 'Which project?', choices });
  if (answer === 'existing') return { project: await askForFolder('Its folder:', mistakeInProject) };
  if (answer !== 'clone') return { project: answer };
  const beside = path.join(isInToolkit(cwd) ? path.dirname(toolkitRoot) : cwd, 'LangBot');
  return { clone: await askForFolder('Clone it into:', mistakeInDestination, beside) };
}

function mistakeInProject(folder: string): string | undefined {
  try {
    return void findProject({ named: folder, cwd: folder });
  } catch (error) {
    return messageOf(error);
  }
}

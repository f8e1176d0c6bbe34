import { planSuites } from '../../project/plan.ts';
import type { Project } from '../../project/project.ts';
import { listSuites } from '../../run/list.ts';
import type { SetupFlags } from './flags.ts';
import { choicesOf } from './picker.ts';
import type { Wizard } from './wizard.ts';

export interface SuiteChoice {
  /** It includes the one to run. */
  warm: string[];
  run: string | undefined;
}

/** Both are asked before the slow work, so that the user can walk away from it. */
export async function chooseSuites(wizard: Wizard, project: Project, flags: SetupFlags): Promise<SuiteChoice> {
  const namesOf = (asked: string[]) => [...new Set(planSuites(project.config, asked).map(({ name }) => name))];
  const warm = namesOf(
    flags.warm === undefined && !flags.run ? await askWhichToWarm(wizard, project) : flags.warm || [],
  );
  const run = flags.run === undefined ? await askWhichToRun(wizard, warm) : flags.run || undefined;
  return { warm: namesOf([...warm, ...(run ? [run] : [])]), run };
}

async function askWhichToWarm({ ask, options }: Wizard, { directory }: Project): Promise<string[]> {
  if (!ask) return [];
  const { suites } = await listSuites({ ...options, project: directory });
  const choices = choicesOf(suites).map((choice, index) => ({ ...choice, checked: index === 0 }));
  return ask({ type: 'checkbox', message: 'Which suites to prepare now?', choices, pageSize: 15 });
}

async function askWhichToRun({ ask }: Wizard, names: string[]): Promise<string | undefined> {
  if (!ask || names.length === 0) return undefined;
  const choices = [...names.map((name) => ({ name, value: name })), { name: 'None', value: '' }];
  return (await ask<string>({ type: 'select', message: 'Which one to run then?', choices })) || undefined;
}

import { alignColumns, printable } from '../../report/summary.ts';
import { type ListedSuite, listSuites } from '../../run/list.ts';
import { needsOf } from '../commands/list.ts';
import { type Invocation, present } from '../invocation.ts';
import { ask } from '../prompts.ts';

/** One suite is the usual wish, so Enter alone is enough for that. */
export async function pickSuites(invocation: Invocation): Promise<string[]> {
  const { project, suites } = await listSuites(present(invocation).options);
  const choices = choicesOf(suites);
  const several =
    suites.length > 1
      ? [
          { name: 'Several…', value: '' },
          { name: 'All of them', value: 'all' },
        ]
      : [];
  const message = printable(`Which suite of ${project.name}?`);
  const pageSize = 15;
  const one = await ask<string>(
    { type: 'select', message, choices: [...choices, ...several], pageSize },
    invocation.signal,
  );
  if (one) return [one];
  return ask({ type: 'checkbox', message: 'Which ones?', choices, required: true, pageSize }, invocation.signal);
}

export function choicesOf(suites: ListedSuite[]): { name: string; short: string; value: string }[] {
  const rows = alignColumns(suites.map((suite) => [suite.name, suite.warm ? 'warm' : 'cold', needsOf(suite)]));
  return suites.map(({ name }, index) => ({ name: rows[index] as string, short: name, value: name }));
}

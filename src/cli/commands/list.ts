import { alignColumns } from '../../report/summary.ts';
import { type ListedSuite, listSuites } from '../../run/list.ts';
import { type Invocation, present, print } from '../invocation.ts';
import { noteWholeRun } from '../warmed.ts';

export async function list(invocation: Invocation): Promise<number> {
  const listed = await listSuites(present(invocation).options);
  const rows = [
    ...listed.suites.map((suite) => [suite.name, suite.warm ? 'warm' : 'cold', needsOf(suite)]),
    ...listed.missing.map((name) => [name, '', 'not in the built-in profile: it runs as its job in the workflows']),
  ];
  const lines = [
    `Suites of ${listed.project.name} (${listed.project.directory})`,
    ...alignColumns(rows).map((row) => `  ${row}`),
  ];
  print(invocation, listed, `${lines.join('\n')}\n`);
  if (listed.suites.some(({ warm }) => warm)) noteWholeRun();
  return 0;
}

export function needsOf({ python, node, services, builds, sources, docker }: ListedSuite): string {
  return [
    ...(python.length > 0 ? [`Python ${python.join(', ')}`] : []),
    ...(node ? [`Node ${node}`] : []),
    ...services.map((name) => `service ${name}`),
    ...builds.map((name) => `build ${name}`),
    ...sources.map((name) => `source ${name}`),
    ...(docker ? ['the engine (--allow-docker)'] : []),
  ].join('; ');
}

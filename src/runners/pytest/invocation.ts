import type { Rules, RunMode } from '../../policy/types.ts';

export interface InvocationRequest {
  rules: Rules;
  paths: readonly string[];
  /** The suite's own arguments, then the user's. */
  args: readonly string[];
  mode: RunMode;
  /** The plugin appends to it, so it must be new or empty. */
  eventsFile: string;
  junitFile: string;
}

/** What follows `pytest`, and the variables that it needs. */
export function pytestInvocation(request: InvocationRequest): { args: string[]; env: Record<string, string> } {
  const { rules, paths, mode } = request;
  const marker = rules.marker === false ? '' : (rules.marker ?? rules.name);
  // A project's own option refuses filters, so a filtered run selects by the marker.
  const byProject = rules.policy === 'project' && !mode.filtered;
  const settings = { events: request.eventsFile, marker, byProject, paths, filtered: mode.filtered };
  return {
    args: [
      ...['-p', 'contractbox_plugin'],
      // The last -m wins, so this one replaces any in addopts, even when it is empty.
      ...(byProject ? ['--required-suite', rules.name] : ['-m', marker]),
      ...paths,
      // After "--" the options below would be read as paths.
      ...request.args.filter((arg) => arg !== '--'),
      `--junitxml=${request.junitFile}`,
      ...(mode.collectOnly ? ['--collect-only'] : []),
    ],
    env: { CONTRACT_PYTEST: JSON.stringify(settings) },
  };
}

import type { TestRequest } from '../runner.ts';

export interface InvocationRequest extends Omit<TestRequest, 'cwd' | 'seconds'> {
  /** The folder in which the plugin writes its record. */
  records: string;
  junitFile: string;
}

/** What follows `pytest`, and the variables that it needs. */
export function pytestInvocation(request: InvocationRequest): { args: string[]; env: Record<string, string> } {
  const { rules, paths, mode, records } = request;
  const marker = rules.marker === false ? null : (rules.marker ?? rules.name);
  // A project's own option refuses filters, so a filtered run selects by the marker.
  const byProject = rules.policy === 'project' && !mode.filtered;
  // The last -m wins, so a marker replaces any in addopts. Without one, that -m stays, as for a plain `pytest`.
  const byMarker = marker === null ? [] : ['-m', marker];
  const settings = { records, judged: true, suite: { marker, byProject, paths, filtered: mode.filtered } };
  return {
    args: [
      ...(byProject ? ['--required-suite', rules.name] : byMarker),
      ...paths,
      // After "--" the options below would be read as paths.
      ...request.args.filter((arg) => arg !== '--'),
      `--junitxml=${request.junitFile}`,
      ...(mode.collectOnly ? ['--collect-only'] : []),
    ],
    env: { CONTRACT_PYTEST: JSON.stringify(settings) },
  };
}
